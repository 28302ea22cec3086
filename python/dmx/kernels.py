"""Kernels, and their Gram matrices.

Kernels combine with ``+`` and ``*``, and scale by a positive number. Every kernel estimator takes
the result as ``kernel=``, and a search reaches its parameters as ``kernel__gamma``. A fit takes a
``gamma`` of None from its data.

Examples
--------
>>> from dmx.kernels import Gaussian, Linear
>>> kernel = Gaussian(sigma=1.0) + 0.5 * Linear()
>>> kernel([[0.0], [1.0]]).round(3)
array([[1.   , 0.607],
       [0.607, 1.5  ]])
"""

import math
from collections.abc import Callable
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from sklearn.base import BaseEstimator

from dmx import _core
from dmx._runtime.config import context
from dmx._types import Data, Floats, Table
from dmx._validation.arguments import number, refuse
from dmx._validation.input import core_table, read_table

__all__ = [
    "Cosine",
    "Gaussian",
    "Kernel",
    "Laplacian",
    "Linear",
    "Polynomial",
    "Product",
    "Scaled",
    "Sigmoid",
    "Sum",
    "gram",
]

#: Kind, gamma (NaN if left out), degree and constant, as in the core's `Kernel::encode`.
_Term: TypeAlias = tuple[float, float, float, float]
_KINDS = (
    *("linear", "poly", "rbf", "laplacian", "sigmoid", "cosine", "precomputed"),
    *("sum", "product", "scaled"),
)


def _term(kind: str, gamma: object = None, degree: object = 0, constant: object = 0) -> _Term:
    width = math.nan if gamma is None else number("gamma", gamma)
    if gamma is not None and math.isnan(width):
        refuse("gamma", gamma, "finite and not negative")
    return _KINDS.index(kind), width, number("degree", degree), number("coef0", constant)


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
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(type(self))

    def _terms(self) -> list[_Term]:
        raise NotImplementedError("write a kernel of your own as a function of two matrices")


class Linear(Kernel):
    """``<x, y>``."""

    def _terms(self) -> list[_Term]:
        return [_term("linear")]


class Polynomial(Kernel):
    """``(gamma <x, y> + coef0) ** degree``."""

    def __init__(self, degree: float = 3, *, gamma: float | None = None, coef0: float = 1) -> None:
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0

    def _terms(self) -> list[_Term]:
        return [_term("poly", self.gamma, self.degree, self.coef0)]


class Gaussian(Kernel):
    """``exp(-gamma |x - y|^2)``. Give `gamma` or `sigma`, where ``gamma = 1 / (2 sigma^2)``."""

    def __init__(self, gamma: float | None = None, *, sigma: float | None = None) -> None:
        self.gamma = gamma
        self.sigma = sigma

    def _terms(self) -> list[_Term]:
        if self.sigma is None:
            return [_term("rbf", self.gamma)]
        if self.gamma is not None:
            refuse("sigma", self.sigma, "None when gamma is given")
        sigma = number("sigma", self.sigma)
        if not 1e-150 < sigma < 1e150:
            refuse("sigma", self.sigma, "positive, from 1e-150 to 1e150")
        return [_term("rbf", 0.5 / sigma**2)]


class Laplacian(Kernel):
    """``exp(-gamma |x - y|_1)``."""

    def __init__(self, gamma: float | None = None) -> None:
        self.gamma = gamma

    def _terms(self) -> list[_Term]:
        return [_term("laplacian", self.gamma)]


class Sigmoid(Kernel):
    """``tanh(gamma <x, y> + coef0)``. It is indefinite, so only some methods take it."""

    def __init__(self, gamma: float | None = None, *, coef0: float = 1) -> None:
        self.gamma = gamma
        self.coef0 = coef0

    def _terms(self) -> list[_Term]:
        return [_term("sigmoid", self.gamma, 0, self.coef0)]


class Cosine(Kernel):
    """``<x, y> / (|x| |y|)``, and 0 for a row of zeros."""

    def _terms(self) -> list[_Term]:
        return [_term("cosine")]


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
_NAMES = (*_KINDS[:7], "polynomial")


def _encode(kernel: object, gamma: object, degree: object, coef0: object) -> Floats:
    """Give the core a kernel object, or a name with the parameters that apply to it."""
    if isinstance(kernel, Kernel):
        return np.array(kernel._terms(), dtype=np.float64)
    if not isinstance(kernel, str) or kernel not in _NAMES:
        names = ", ".join(map(repr, _NAMES))
        refuse("kernel", kernel, f"a kernel from dmx.kernels, a callable, or one of {names}")
    kind = "poly" if kernel == "polynomial" else kernel
    used = {
        "poly": (gamma, degree, coef0),
        "rbf": (gamma,),
        "laplacian": (gamma,),
        "sigmoid": (gamma, 0, coef0),
    }
    return np.array([_term(kind, *used.get(kind, ()))], dtype=np.float64)


def _decode(terms: Floats) -> Kernel | str:
    """Rebuild a kernel from the core's terms, in which an operation follows its operands."""
    stack: list[Any] = []
    for code, width, degree, constant in terms.tolist():
        gamma = None if math.isnan(width) else width
        match _KINDS[int(code)]:
            case "poly":
                whole = int(degree) if degree.is_integer() else degree
                stack.append(Polynomial(whole, gamma=gamma, coef0=constant))
            case "sigmoid":
                stack.append(Sigmoid(gamma, coef0=constant))
            case "rbf" | "laplacian" as kind:
                stack.append(Gaussian(gamma) if kind == "rbf" else Laplacian(gamma))
            case "linear" | "cosine" as kind:
                stack.append(Linear() if kind == "linear" else Cosine())
            case "sum" | "product" as kind:
                stack[-2:] = [Sum(*stack[-2:]) if kind == "sum" else Product(*stack[-2:])]
            case "scaled":
                stack.append(Scaled(constant, stack.pop()))
            case kind:
                stack.append(kind)
    kernel: Kernel | str = stack.pop()
    return kernel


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


def gram(
    X: Data,
    Y: Data = None,
    *,
    kernel: KernelLike = "rbf",
    gamma: float | None = None,
    degree: float = 3,
    coef0: float = 1,
) -> Table:
    """Return the kernel between each row of X and each row of Y.

    Parameters
    ----------
    X : array, frame or sparse matrix of shape (n, d)
    Y : the same of shape (m, d), optional
        Without it, Y is X and the result is exactly symmetric.
    kernel : str, Kernel or callable, default="rbf"
        "linear", "poly" or "polynomial", "rbf", "laplacian", "sigmoid" or "cosine".
    gamma : float, optional
        By default ``1 / d``, as in scikit-learn's pairwise kernels.
    degree, coef0 : float
        Of the named kernels that have them.

    Returns
    -------
    ndarray of shape (n, m)
        In float32 if every input is. Sums are always in double precision.

    Examples
    --------
    >>> from dmx.kernels import gram
    >>> gram([[1, 2], [3, 4]], kernel="poly", degree=2, gamma=1)
    array([[ 36., 144.],
           [144., 676.]])
    """
    left, _ = read_table(X, "gram", accept_sparse=True)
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
