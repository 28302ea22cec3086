"""From a raw table to a tuned, evaluated and saved model.

    python examples/whole_process.py FOLDER

The table is Wolberg, Street and Mangasarian's breast tumours, which scikit-learn ships. This needs
pandas and the plot extra.
"""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import cross_val_score, train_test_split

import dmx

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path, help="for the model and its plots")
folder = parser.parse_args().folder
folder.mkdir(parents=True, exist_ok=True)

# 1. Select the columns, and hold out a test set that no later step may learn from.
cancer = load_breast_cancer(as_frame=True)
table = cancer.data.filter(regex="^(mean|worst) ")
diagnosis = cancer.target_names[cancer.target]
X, X_held, y, y_held = train_test_split(table, diagnosis, stratify=diagnosis, random_state=0)
print(dmx.stats.describe(X.iloc[:, :4]))

# 2. Clean. A concavity of exactly 0 is below what the images resolve, and has no logarithm.
least = X[X > 0].min()
print(f"\n{(X == 0).any(axis=1).sum()} rows hold a 0, which becomes the column's least value")
X, X_held = X.clip(lower=least, axis=1), X_held.clip(lower=least, axis=1)

# 3. Transform. Sizes are skewed, and their logarithms are much less so.
for name, rows in {"as measured": X, "as logarithms": np.log(X)}.items():
    print(f"{(dmx.ZScoreDetector(4).fit_predict(rows) == -1).sum()} rows are outliers {name}")
X, X_held = np.log(X), np.log(X_held)

# 4. Tune the hyperparameters by leave-one-out cross-validation, and compare with two baselines.
model = dmx.KernelFisherCV().fit(X, y)
print("\nChosen:", model.best_params_)
for candidate in (dmx.MeanClassifier(standardize=True), dmx.FisherDiscriminant(), model):
    accuracy = cross_val_score(candidate, X, y).mean()
    print(f"{type(candidate).__name__:<20}{accuracy:.1%} accuracy in 5-fold cross-validation")

# 5. Evaluate, once, on the test set.
print(f"\nOn {len(X_held)} held-out rows:\n{dmx.metrics.hit_rates(y_held, model.predict(X_held))}")
_, (left, right) = plt.subplots(1, 2, figsize=(13, 5), layout="constrained")
dmx.plot.kernel_search(model, ax=left)
dmx.plot.discriminant_values(model, X_held, y_held, ax=right)
plt.savefig(folder / "evaluation.png")

# 6. Save. The model holds its own scaling, but steps 2 and 3 stay with whoever serves it.
dmx.save(model, folder / "tumours.npz")
X_held.to_csv(folder / "held_out.csv", index=False)
assert (dmx.load(folder / "tumours.npz").predict(X_held) == model.predict(X_held)).all()
print(f"\nThe model, its plots and the held-out rows are in {folder}")
