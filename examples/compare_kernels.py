"""Linear, Gaussian and cubic Fisher discriminants on one problem, as in Knaf's lecture slides.

    python examples/compare_kernels.py FOLDER

The rows are generated, since the slides' own are not published. This needs the plot extra.
"""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
from sklearn.datasets import make_moons

import dmx
from dmx.kernels import Polynomial

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path, help="for the plot")
folder = parser.parse_args().folder
folder.mkdir(parents=True, exist_ok=True)

X, y = make_moons(300, noise=0.2, random_state=0)
X_held, y_held = make_moons(5000, noise=0.2, random_state=1)

# Like the slides, the Gaussian (RBF) model keeps five terms. Uniform priors put each threshold
# midway between the class means.
gaussian = dmx.KernelFisherCV(kernels="rbf").fit(X, y).best_params_
models = {
    "Linear": dmx.FisherDiscriminant(priors="uniform"),
    "Gaussian, 5 terms": dmx.SparseKernelFisher(5, priors="uniform", standardize=True, **gaussian),
    "Cubic": dmx.KernelFisherCV(kernels=Polynomial(3), priors="uniform"),
}

figure, columns = plt.subplots(2, 3, figsize=(13, 6), height_ratios=(3, 2), layout="constrained")
print("Hit rate (recall) of each class, on held-out rows")
for (name, model), (above, below) in zip(models.items(), columns.T, strict=True):
    rates = dmx.metrics.hit_rates(y_held, model.fit(X, y).predict(X_held))
    print(f"{name:<20}" + "".join(f"{rate:>8.1%}" for rate in rates.by_class.values()))
    dmx.plot.decision_regions(model, X, y, ax=above).set_title(f"{name}: {rates.total:.1%}")
    dmx.plot.discriminant_values(model, X_held, y_held, ax=below)
for ax in columns[:, :-1].flat:
    ax.get_legend().remove()
figure.savefig(folder / "kernels.png", dpi=80)
