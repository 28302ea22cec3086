"""The two kinds of workload, and how each is measured."""

import ctypes
import gc
import math
import re
import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

PAUSE_SECONDS = 0.3  # The peers' idle threads spin for a while.
RUNS = 3


class Result(NamedTuple):
    value: float
    text: str
    details: str


@dataclass
class Race:
    """One task done by dmx and by its peers. `check(ours, theirs)` asserts that answers agree."""

    dmx: Callable[[], Any]
    peers: Mapping[str, Callable[[], Any]]
    check: Callable[[Any, Any], object]
    repeats: int = 1  # Calls in one timing, for a task too short to time alone.

    def run(self) -> Result:
        """Return the fastest peer's median time over dmx's. A first run warms up and checks."""
        ours, our_bytes = peak_bytes(self.dmx)
        memory, first = {"dmx": our_bytes}, {}
        for name, peer in self.peers.items():
            start = time.perf_counter()
            theirs, memory[name] = peak_bytes(peer)
            first[name] = time.perf_counter() - start
            self.check(ours, theirs)
            del theirs
        del ours

        # A peer that is far behind another on a long task is not run again.
        close = max(3 * min(first.values()), 2.0)
        racing = {"dmx": self.dmx} | {k: v for k, v in self.peers.items() if first[k] <= close}
        times: dict[str, list[float]] = {name: [] for name in racing}
        for _ in range(RUNS if min(first.values()) > 1 else 2 * RUNS + 1):
            for name, task in racing.items():
                times[name].append(seconds(task, self.repeats))
        medians = first | {name: statistics.median(runs) for name, runs in times.items()}
        ratio = min(medians[name] for name in self.peers) / medians["dmx"]
        parts = (f"{k} {duration(medians[k])}, {memory[k] / 1e6:.0f} MB" for k in memory)
        return Result(ratio, f"{ratio:.3g}x", "; ".join(parts))


@dataclass
class Workload:
    """A row of the benchmark. `prepare` gives a race, or measures a figure of its own."""

    name: str
    prepare: Callable[[], Race | Result]
    floor: float | None = None
    goal: float | None = None
    lower_is_better: bool = False

    def run(self) -> Result:
        prepared = self.prepare()
        return prepared.run() if isinstance(prepared, Race) else prepared

    def reaches(self, value: float, target: float | None) -> bool:
        return target is not None and (value <= target if self.lower_is_better else value >= target)


def seconds(task: Callable[[], Any], repeats: int = 1) -> float:
    time.sleep(PAUSE_SECONDS)
    start = time.perf_counter()
    for _ in range(repeats):
        answer = task()
    elapsed = time.perf_counter() - start
    del answer
    return elapsed / repeats


def duration(time_in_seconds: float) -> str:
    unit = min(max(-math.floor(math.log10(time_in_seconds) / 3), 0), 2)
    return f"{time_in_seconds * 1000**unit:.3g} {('s', 'ms', 'us')[unit]}"


def peak_bytes(task: Callable[[], Any]) -> tuple[Any, int]:
    """Run a task, and return its answer and how far it raised resident memory. Linux only."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = _high_water_mark()
    answer = task()
    return answer, _high_water_mark() - before


def _high_water_mark() -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
