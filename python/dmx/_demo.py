"""A tour of kernel Fisher analysis, on data that scikit-learn ships."""

import time

from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.model_selection import train_test_split

from dmx._types import Data
from dmx.discriminant import KernelFisherCV
from dmx.metrics import hit_rates

_KERNELS = {"linear": "linear", "polynomial": "poly", "Gaussian": "rbf"}


def run() -> None:
    print("Fisher discriminants, each tuned by leave-one-out. Hit rates are on held-out rows.")
    cancer = load_breast_cancer()
    _compare("Breast cancer (Wisconsin)", cancer.data, cancer.target_names[cancer.target])
    _compare("Handwritten digits", *load_digits(return_X_y=True))
    print("\nOn your own table:  dmx.KernelFisherCV().fit(X, y).predict(X_new)")


def _compare(title: str, X: Data, y: Data) -> None:
    X_fit, X_held, y_fit, y_held = train_test_split(X, y, test_size=0.4, stratify=y, random_state=0)
    print(f"\n{title}: {len(X_fit)} rows to fit, {len(X_held)} held out, {X.shape[1]} columns")
    columns = []
    for name, kernel in _KERNELS.items():
        start = time.perf_counter()
        model = KernelFisherCV(kernels=kernel).fit(X_fit, y_fit)
        seconds = time.perf_counter() - start
        rates = hit_rates(y_held, model.predict(X_held))
        shares = [*rates.by_class.values(), rates.mean, rates.total]
        settings = len(model.cv_results_["alpha"])
        columns.append([name, *(f"{share:.1%}" for share in shares), settings, f"{seconds:.2f}"])
    labels = ["", *rates.by_class, "mean of classes", "total", "settings tried", "seconds"]
    for label, *cells in zip(labels, *columns, strict=True):
        print(f"  {label:<16}" + "".join(f"{cell:>12}" for cell in cells))
