"""Kernels, and their Gram matrices.

Kernels combine with ``+`` and ``*``, and scale by a positive number. Every kernel estimator takes
the result as ``kernel=``, and a grid search reaches its parameters as ``kernel__gamma``. A fit
takes a ``gamma`` of None from its data.

Examples
--------
>>> from dmx.kernels import Gaussian, Linear
>>> kernel = Gaussian(sigma=1.0) + 0.5 * Linear()
>>> kernel([[0.0], [1.0]]).round(3)
array([[1.   , 0.607],
       [0.607, 1.5  ]])
"""

import math
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any, ClassVar, TypeAlias

import numpy as np
from sklearn.base import BaseEstimator

from dmx import _core
from dmx._runtime.config import context
from dmx._types import Data, Floats, Table
from dmx._validation.arguments import flag, number, numbers, refuse
from dmx._validation.calls import checked
from dmx._validation.input import core_table, read_table
from dmx._validation.names import require_order, spelled_labels

__all__ = [
    "AdditiveChiSquared",
    "ChiSquared",
    "Cosine",
    "Gaussian",
    "Kernel",
    "Laplacian",
    "Linear",
    "Matern",
    "Polynomial",
    "Product",
    "Scaled",
    "Sigmoid",
    "Sum",
    "gram",
]

#: Kind, gamma (NaN if left out), degree, constant and any gammas of the columns, as in the core's
#: `Kernel::encode`.
_Term: TypeAlias = list[float]
#: One number, one for each column, or None to take it from the data.
_Gamma: TypeAlias = float | Sequence[float] | Floats | None
_KINDS = _core.kernel_kinds()
#: The class of each kernel that `kernel=` takes by name.
_NAMED: dict[str, type["_Single"]] = {}


def _term(kind: str, gamma: object = None, degree: float = 0, constant: float = 0) -> _Term:
    first, columns = math.nan, []
    if isinstance(gamma, list | tuple) or getattr(gamma, "ndim", 0) > 0:
        columns = numbers("gamma", gamma)
        if not columns or any(map(math.isnan, columns)):
            refuse("gamma", gamma, "a number for each column")
    elif gamma is not None and math.isnan(first := number("gamma", gamma)):
        refuse("gamma", gamma, "finite and not negative")
    return [_KINDS.index(kind), first, degree, constant, *columns]


class Kernel(BaseEstimator):
    """The base of all kernels. Calling one gives its Gram matrix."""

    __array_ufunc__ = None  # A NumPy number on the left then scales the kernel too.

    def __call__(self, X: Data, Y: Data = None) -> Table:
        return gram(X, Y, kernel=self)

    def __add__(self, other: "Kernel") -> "Kernel":
        if not isinstance(other, Kernel):
            return NotImplemented
        return Sum(self, other)

    def __mul__(self, other: "Kernel | float") -> "Kernel":
        if isinstance(other, Kernel):
            return Product(self, other)
        if isinstance(other, Real):
            return Scaled(other, self)
        return NotImplemented

    __rmul__ = __mul__

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and _plain_values(other) == _plain_values(self)

    def __hash__(self) -> int:
        return hash(type(self))

    def _terms(self) -> list[_Term]:
        raise NotImplementedError("write a kernel of your own as a function of two matrices")


def _plain_values(kernel: object) -> dict[str, Any]:
    return {
        name: list(value) if isinstance(value, tuple) or getattr(value, "ndim", 0) > 0 else value
        for name, value in vars(kernel).items()
    }


class _Single(Kernel):
    """A kernel of one term. Its class names its kind, and the arguments that fill the term."""

    _kind: ClassVar[str]
    _fields: ClassVar[dict[str, str]]

    def __init_subclass__(cls, kind: str | None = None, **fields: str) -> None:
        super().__init_subclass__()  # type: ignore[no-untyped-call]
        if kind is not None:
            cls._kind, cls._fields = kind, fields
            _NAMED[kind] = cls

    def _terms(self) -> list[_Term]:
        return [self._term_of({name: getattr(self, name) for name in self._fields.values()})]

    @classmethod
    def _term_of(cls, arguments: dict[str, Any]) -> _Term:
        values = {
            field: arguments[name] if field == "gamma" else number(name, arguments[name])
            for field, name in cls._fields.items()
        }
        return _term(cls._kind, **values)


class Linear(_Single, kind="linear"):
    """The linear kernel, ``<x, y>``."""


class Polynomial(_Single, kind="poly", gamma="gamma", degree="degree", constant="coef0"):
    """The polynomial kernel, ``(gamma <x, y> + coef0) ** degree``."""

    def __init__(self, degree: float = 3, *, gamma: float | None = None, coef0: float = 1) -> None:
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0


class Gaussian(_Single, kind="rbf", gamma="gamma"):
    """The RBF or Gaussian kernel, ``exp(-gamma |x - y|^2)``.

    Parameters
    ----------
    gamma : float or array of shape (n_features,), optional
        An array weighs each column's squared difference (ARD).
    sigma : float, optional
        The length scale, in place of `gamma`: ``gamma = 1 / (2 sigma^2)``.
    """

    def __init__(self, gamma: _Gamma = None, *, sigma: float | None = None) -> None:
        self.gamma = gamma
        self.sigma = sigma

    def _terms(self) -> list[_Term]:
        if self.sigma is None:
            return super()._terms()
        if self.gamma is not None:
            refuse("sigma", self.sigma, "None when gamma is given")
        sigma = number("sigma", self.sigma)
        if not 1e-150 < sigma < 1e150:
            refuse("sigma", self.sigma, "positive, from 1e-150 to 1e150")
        return [_term("rbf", 0.5 / sigma**2)]


class Laplacian(_Single, kind="laplacian", gamma="gamma"):
    """The Laplacian kernel, ``exp(-gamma |x - y|_1)``.

    Parameters
    ----------
    gamma : float or array of shape (n_features,), optional
        An array weighs each column's absolute difference (ARD).
    """

    def __init__(self, gamma: _Gamma = None) -> None:
        self.gamma = gamma


class Matern(_Single, kind="matern", gamma="gamma", degree="nu"):
    """The Matern kernel, whose functions are rougher than the Gaussian's.

    With ``t = sqrt(2 nu gamma) |x - y|``, it is ``exp(-t)`` times 1, ``1 + t`` or
    ``1 + t + t^2 / 3``.

    Parameters
    ----------
    nu : {0.5, 1.5, 2.5}, default=1.5
        The smoothness.
    gamma : float or array of shape (n_features,), optional
        1 over the squared length scale. An array has one for each column (ARD).

    References
    ----------
    Rasmussen and Williams (2006), Gaussian Processes for Machine Learning, section 4.2.
    """

    def __init__(self, nu: float = 1.5, gamma: _Gamma = None) -> None:
        self.nu = nu
        self.gamma = gamma


class ChiSquared(_Single, kind="chi2", gamma="gamma"):
    """The exponential chi-squared kernel, ``exp(-gamma sum((x - y)^2 / (x + y)))``.

    It suits counts and histograms, and refuses negative values.

    Parameters
    ----------
    gamma : float or array of shape (n_features,), optional
        An array weighs each column's part of the sum (ARD).
    """

    def __init__(self, gamma: _Gamma = None) -> None:
        self.gamma = gamma


class AdditiveChiSquared(_Single, kind="additive_chi2"):
    """The additive chi-squared kernel, ``-sum((x - y)^2 / (x + y))``, for values of 0 or more.

    Parameters
    ----------
    definite : bool, default=False
        Take its positive semi-definite form, ``sum(4 x y / (x + y))``. A fit that needs this form
        takes it by itself. With an intercept, the two give the same model.
    """

    def __init__(self, *, definite: bool = False) -> None:
        self.definite = definite

    def _terms(self) -> list[_Term]:
        return [_term("definite_chi2" if flag("definite", self.definite) else "additive_chi2")]


class Sigmoid(_Single, kind="sigmoid", gamma="gamma", constant="coef0"):
    """``tanh(gamma <x, y> + coef0)``. It is indefinite, so only some estimators take it."""

    def __init__(self, gamma: float | None = None, *, coef0: float = 1) -> None:
        self.gamma = gamma
        self.coef0 = coef0


class Cosine(_Single, kind="cosine"):
    """Cosine similarity, ``<x, y> / (|x| |y|)``, and 0 for a row of zeros."""


class _Pair(Kernel):
    def __init__(self, left: Kernel, right: Kernel) -> None:
        self.left = left
        self.right = right

    def _terms(self) -> list[_Term]:
        kind = "sum" if isinstance(self, Sum) else "product"
        return [*_terms_of("left", self.left), *_terms_of("right", self.right), _term(kind)]


class Sum(_Pair):
    """``left + right``."""

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        return f"{self.left!r} + {self.right!r}"


class Product(_Pair):
    """``left * right``."""

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        return f"{_factor_text(self.left)} * {_factor_text(self.right)}"


class Scaled(Kernel):
    """``factor * kernel``, for a positive factor."""

    def __init__(self, factor: float, kernel: Kernel) -> None:
        self.factor = factor
        self.kernel = kernel

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        return f"{self.factor} * {_factor_text(self.kernel)}"

    def _terms(self) -> list[_Term]:
        factor = number("factor", self.factor)
        return [*_terms_of("kernel", self.kernel), _term("scaled", constant=factor)]


def _factor_text(kernel: Kernel) -> str:
    return f"({kernel!r})" if isinstance(kernel, Sum) else repr(kernel)


def _terms_of(name: str, kernel: object) -> list[_Term]:
    if not isinstance(kernel, Kernel):
        refuse(name, kernel, "a kernel from dmx.kernels")
    return kernel._terms()


KernelLike: TypeAlias = str | Kernel | Callable[..., Any]
_NAMES = (*_NAMED, "polynomial", "precomputed")


def _encode(kernel: object, gamma: object, degree: object, coef0: object) -> Floats:
    """Give the core a kernel object, or a name with the parameters that apply to it."""
    if isinstance(kernel, Kernel):
        terms = kernel._terms()
    elif not isinstance(kernel, str) or kernel not in _NAMES:
        names = ", ".join(map(repr, _NAMES))
        refuse("kernel", kernel, f"a kernel from dmx.kernels, a callable, or one of {names}")
    elif kernel == "precomputed":
        terms = [_term(kernel)]
    else:
        named = _NAMED["poly" if kernel == "polynomial" else kernel]
        terms = [named._term_of(vars(named()) | {"gamma": gamma, "degree": degree, "coef0": coef0})]
    width = max(map(len, terms))
    return np.array([term + [math.nan] * (width - len(term)) for term in terms], dtype=np.float64)


def _decode(terms: Floats) -> Kernel | str:
    """Rebuild a kernel from the core's terms, in which an operation follows its operands."""
    stack: list[Any] = []
    for code, gamma, degree, constant, *columns in terms.tolist():
        if code not in range(len(_KINDS)):
            raise ValueError(
                f"there is no kernel of kind {code:g}: if a newer release wrote it, upgrade dmx"
            )
        match _KINDS[int(code)]:
            case "sum" | "product" as kind:
                stack[-2:] = [Sum(*stack[-2:]) if kind == "sum" else Product(*stack[-2:])]
            case "scaled":
                stack.append(Scaled(constant, stack.pop()))
            case "precomputed":
                stack.append("precomputed")
            case "definite_chi2":
                stack.append(AdditiveChiSquared(definite=True))
            case kind:
                gammas = [value for value in columns if not math.isnan(value)]
                values: dict[str, Any] = {
                    "gamma": gammas or (None if math.isnan(gamma) else gamma),
                    "degree": int(degree) if degree.is_integer() else degree,
                    "constant": constant,
                }
                named = _NAMED[kind]
                stack.append(named(**{name: values[at] for at, name in named._fields.items()}))
    kernel: Kernel | str = stack.pop()
    return kernel


def _as_arguments(kernel: Kernel | str) -> dict[str, Any]:
    """Return the arguments that give an estimator this kernel: by its name, where that can."""
    if not isinstance(kernel, _Single):
        return {"kernel": kernel}
    given = {name: value for name, value in vars(kernel).items() if value is not None}
    shared = {name: given.pop(name) for name in list(given) if name in ("gamma", "degree", "coef0")}
    if given.items() <= vars(type(kernel)()).items():
        return {"kernel": kernel._kind} | shared
    return {"kernel": kernel}


def _call(function: Callable[..., Any], X: Data, Y: Data) -> Table:
    """Return what a user's kernel gives for two tables, after checking its shape."""
    values = function(X, Y)
    values = values.toarray() if hasattr(values, "toarray") else np.asarray(values)
    shape = (X.shape[0], Y.shape[0])
    if values.shape != shape:
        raise ValueError(
            f"the callable kernel gave shape {values.shape} for tables of {shape[0]} and "
            f"{shape[1]} rows, but must give {shape}: it takes two matrices"
        )
    matrix: Table = read_table(values, "a callable kernel", name="its result")[0]
    if not np.isfinite(matrix).all():
        row, column = np.argwhere(~np.isfinite(matrix))[0]
        raise ValueError(
            f"the callable kernel gave {matrix[row, column]} at row {row}, column {column}: "
            "every value must be finite"
        )
    return matrix


@checked
def gram(
    X: Data,
    Y: Data = None,
    *,
    kernel: KernelLike = "rbf",
    gamma: _Gamma = None,
    degree: float = 3,
    coef0: float = 1,
) -> Table:
    """Return the Gram matrix: the kernel between each row of X and each row of Y.

    Parameters
    ----------
    X : array, frame or sparse matrix of shape (n, d)
    Y : the same of shape (m, d), optional
        Without it, Y is X and the result is exactly symmetric.
    kernel : str, Kernel or callable, default="rbf"
        "linear", "poly" or "polynomial", "rbf", "laplacian", "matern", "chi2", "additive_chi2",
        "sigmoid" or "cosine".
    gamma : float or array of shape (d,), optional
        By default ``1 / d``, or 1 for "chi2", as in scikit-learn's pairwise kernels. An array
        gives "rbf", "laplacian", "matern" or "chi2" a gamma for each column (ARD).
    degree, coef0 : float
        Of the named kernels that have them.

    Returns
    -------
    ndarray of shape (n, m)
        In float32 if every input is. Sums are always in double precision.

    See Also
    --------
    sklearn.metrics.pairwise.pairwise_kernels

    Examples
    --------
    >>> from dmx.kernels import gram
    >>> gram([[1, 2], [3, 4]], kernel="poly", degree=2, gamma=1)
    array([[ 36., 144.],
           [144., 676.]])
    """
    left, _ = read_table(X, "gram", accept_sparse=True)
    require_order("Y", Y, spelled_labels(X), "X")
    right = left if Y is None or Y is X else read_table(Y, "gram", name="Y", accept_sparse=True)[0]
    if callable(kernel) and not isinstance(kernel, Kernel):
        return _call(kernel, left, right)
    compute = _core.gram_float32 if left.dtype == right.dtype == np.float32 else _core.gram
    return compute(
        core_table(left),
        None if right is left else core_table(right),
        _encode(kernel, gamma, degree, coef0),
        context(),
    )
