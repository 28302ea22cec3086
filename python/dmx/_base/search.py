"""The grid of a hyperparameter search by leave-one-out cross-validation, and its results."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from dmx._base.kernel_model import KernelModel, Training, is_function
from dmx._base.record import Record
from dmx._runtime.warn import warn
from dmx._types import Data, Options, RandomState
from dmx._validation.arguments import integer, numbers, refuse, seed
from dmx.kernels import Polynomial, _as_arguments, _decode


class KernelSearch(KernelModel):
    """A kernel estimator that chooses its own kernel and regularisation strength."""

    gammas: Data
    alphas: Data
    max_search_rows: int
    random_state: RandomState
    cv_results_: dict[str, Any]
    best_index_: int
    n_search_rows_: int

    def summary(self) -> str:
        """Return a table of each kernel and gamma at its best alpha, the winner first."""
        self._fitted()
        results = self.cv_results_
        rows: dict[tuple[str, str], int] = {}
        for trial in np.argsort(results["rank"], kind="stable"):
            gamma = results["gamma"][trial]
            key = (results["kernel"][trial], "" if math.isnan(gamma) else f"{gamma:.3g}")
            rows.setdefault(key, trial)
        width = max(len(name) for name, _ in [("kernel", ""), *rows])
        hits = "loo_hit_rate" in results
        lines = [
            f"{'kernel':<{width}}{'gamma':>10}{'alpha':>10}{'error':>10}" + "  hit rate" * hits
        ]
        for (name, gamma), trial in rows.items():
            line = f"{name:<{width}}{gamma:>10}{results['alpha'][trial]:>10.3g}"
            line += f"{results['loo_error'][trial]:>10.4g}"
            lines.append(line + (f"{results['loo_hit_rate'][trial]:>10.1%}" if hits else ""))
        if edge := self._edge():
            lines.append(f"The best gamma is the {edge} of its kernel: try more, with gammas=.")
        lines.append(
            f"Leave-one-out cross-validation on {self.n_search_rows_} rows. These scores chose "
            "the winner, so its own are a little optimistic."
        )
        return "\n".join(lines)

    def _edge(self) -> str | None:
        kernels, gammas = self.cv_results_["kernel"], self.cv_results_["gamma"]
        tried = np.unique(gammas[kernels == kernels[self.best_index_]])
        ends = {tried[0]: "smallest", tried[-1]: "largest"} if len(tried) > 1 else {}
        return ends.get(gammas[self.best_index_])

    def _read_grid(self, training: Training, kernels: Sequence[object]) -> Options:
        if len(kernels) > 1 and any(map(is_function, kernels)):
            refuse("kernels", kernels, "built-in kernels, or one callable alone")
        return {
            "gammas": [] if self.gammas is None else numbers("gammas", self.gammas),
            "alphas": [] if self.alphas is None else numbers("alphas", self.alphas),
            "max_rows": integer("max_search_rows", self.max_search_rows),
            "kernels": [self._read_kernel(training, kernel, None) for kernel in kernels],
            "seed": seed(self.random_state),
        }

    def _review(self, record: Record) -> None:
        super()._review(record)
        if record.arrays["termination"] != 0:
            warn(
                "the hyperparameter search reached time_limit after "
                f"{len(record.arrays['search_alpha'])} settings, and took the best of those: "
                "raise the limit, or lower "
                + ("rank" if "low_rank" in record.arrays else "max_search_rows"),
                ConvergenceWarning,
            )

    def _attributes(self, record: Record) -> dict[str, Any]:
        arrays = record.arrays
        attributes = super()._attributes(record)
        families = arrays["search_family"]
        names = {family: _family_name(record, family) for family in set(families.tolist())}
        best = int(arrays["search_best"])
        errors = arrays["search_error"]
        order = np.lexsort((errors, np.arange(len(errors)) != best))
        results = {
            "kernel": np.array([names[family] for family in families], dtype=object),
            "gamma": arrays["search_gamma"],
            "alpha": arrays["search_alpha"],
            "loo_error": errors,
            "rank": np.argsort(order) + 1,
        }
        if "classes" in arrays:
            results["loo_hit_rate"] = arrays["search_hit_rate"]
        alpha = float(arrays.get("alpha", results["alpha"][best]))
        parameters = _as_arguments(attributes["kernel_"]) | {"alpha": alpha}
        searched = float(results["gamma"][best])
        return attributes | {
            "cv_results_": results,
            "best_index_": best,
            "best_params_": parameters,
            "alpha_": alpha,
            "gamma_": parameters.get("gamma") if math.isnan(searched) else searched,
            "loo_error_": float(errors[best]),
            "n_search_rows_": int(arrays["search_rows"]),
        }


def _family_name(record: Record, family: int) -> str:
    if "callable_features" in record.arrays:
        return "callable"
    terms = record.arrays[f"search_kernel_{family}"]
    kernel = _decode(terms)
    if len(terms) > 1 or not math.isnan(terms[0, 1]):
        return repr(kernel)
    name = _as_arguments(kernel)["kernel"]
    if not isinstance(kernel, Polynomial):
        return name if isinstance(name, str) else repr(kernel)
    return f"{name} {kernel.degree}" + ("" if kernel.coef0 == 1 else f", coef0={kernel.coef0:g}")
