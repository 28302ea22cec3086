"""Watch a stream that arrives by the hour, in a program that may stop between batches.

    python examples/monitor_stream.py FOLDER

The readings are generated: one a minute, with a daily swing, lost values and three faults. This
needs pandas and the plot extra.
"""

import argparse
from datetime import timedelta
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import dmx

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path, help="for the monitor's state and the plot")
folder = parser.parse_args().folder
folder.mkdir(parents=True, exist_ok=True)

random = np.random.default_rng(0)
minutes = np.arange(2 * 24 * 60)
values = 60 + 4 * np.sin(2 * np.pi * minutes / (24 * 60)) + random.normal(0, 0.5, len(minutes))
values[random.random(len(values)) < 0.02] = np.nan
values[[700, 1500, 2300]] = [67, 54, 63]
times = pd.date_range("2026-03-01", periods=len(values), freq="min")
readings = pd.Series(values, times, name="temperature")

rule = {"span": timedelta(hours=1), "min_periods": 30, "threshold": 5}
state = folder / "monitor.npz"
dmx.save(dmx.NoveltyMonitor(**rule), state)

for _, batch in readings.resample("h"):
    monitor = dmx.load(state)  # It resumes where it was saved.
    z, is_novel = monitor.update(batch)
    for time, score in z[is_novel].items():
        print(f"{time}  {batch[time]:.1f} degrees has z = {score:+.1f} against the last hour")
    dmx.save(monitor, state)

dmx.plot.novelties(readings, **rule)
plt.savefig(folder / "novelties.png")
