"""Paragraphs that the docstrings of several estimators share."""

from string import Template
from textwrap import indent
from typing import TypeVar

_Class = TypeVar("_Class", bound=type)

_PARAGRAPHS = {
    "kernel": """\
kernel : str, Kernel or callable, default="rbf"
    "linear", "poly" or "polynomial", "rbf", "laplacian", "cosine", "precomputed", a kernel from
    `dmx.kernels`, or a function of two matrices.
gamma : float, optional
    By default 1 over the sum of the column variances (of the mean absolute deviations, for
    "laplacian").
degree : float, default=3
coef0 : float, default=1
    Of the named kernels that have them.""",
    "alpha": """\
alpha : float, default=1.0
    The ridge term. Larger is smoother.""",
    "fit_intercept": """\
fit_intercept : bool, default=True
    Whether to add a constant that is not penalised.""",
    "standardize": """\
standardize : bool, default=False
    Whether to give each column mean 0 and deviation 1 first. The model repeats that step.""",
    "rank": """\
rank : int, optional
    Fits on a basis of at most this many rows, in time and memory that are linear in the rows. By
    default the fit is exact, and holds an n x n matrix. ``rank_`` is the size of the basis.""",
    "basis_state": """\
random_state : int, generator or None, default=0
    Draws that basis.""",
    "class_weight": """\
class_weight : dict or "balanced", optional
    Multiplies the weight of each row by its class's. "balanced" gives all classes one total.""",
    "fisher": """\
priors : array or "uniform", optional
    One for each of ``classes_``, by default their shares of the weight. "uniform" puts the
    threshold midway between two class means.
n_components : int, optional
    How many projections `transform` gives. Classifying uses all: one fewer than the classes.""",
    "penalty": """\
penalty : {"rkhs", "coef"}, default="rkhs"
    What `alpha` weighs: the squared norm in feature space, or the squared coefficients.""",
    "grid": """\
gammas : array, optional
    The widths to try. By default each kernel gets a ladder about its default width.
alphas : array, optional
    The ridge terms to try, which cost next to nothing each. By default 13, scaled to the kernel.
max_search_rows : int, default=3000
    A larger table is searched on this many rows, and the winner is fitted to all.
rank : int, optional
    In place of that, all rows are searched and fitted on a basis of at most this many.
random_state : int, generator or None, default=0
    Draws those rows.
standardize : bool, default=True
    Whether to give each column mean 0 and deviation 1 first. The model repeats that step.""",
    "svm_kernel": """\
kernel : str, Kernel or callable, default="rbf"
    "linear", "poly" or "polynomial", "rbf", "laplacian", "sigmoid", "cosine", "precomputed", a
    kernel from `dmx.kernels`, or a function of two matrices or of two sequences of any items.
gamma : "scale", "auto", float or None, default="scale"
    "scale" is 1 over the number of columns times the variance of all entries of X, and "auto" is 1
    over the number of columns. None is dmx's own default, which ignores shifts of the columns.
degree : float, default=3
coef0 : float, default=0
    Of the named kernels that have them.""",
    "svm_solver": """\
tol : float, default=1e-3
    The fit ends when `kkt_violation_` is at most this.
max_iter : int, default=-1
    The most steps for one machine. -1 is a hundred million.
cache_size : float, default=200
    Megabytes for kernel values. More can be quicker when there are many columns.
shrinking : bool, default=True
    Whether to set aside rows that seem settled. The closing check covers all rows either way.
verbose : bool, default=False
    Whether to print a line about the fit.""",
    "svm_votes": """\
decision_function_shape : {"ovr", "ovo"}, default="ovr"
    Whether `decision_function` has a column for each class, or for each pair.
break_ties : bool, default=False
    Whether a tied vote goes to the class with the best score, and not to the first.""",
    "warm_start": """\
warm_start : bool, default=False
    Whether to start from the last fit, which shortens a sweep over C on the same rows.""",
    "svm_attributes": """\
support_, support_vectors_, n_support_ : ndarray
    The positions of the rows that the model holds, those rows, and their count in each class.
dual_coef_, intercept_ : ndarray
    The signed multipliers of those rows and the constants, laid out as in scikit-learn.
coef_ : ndarray
    With the linear kernel only: the weights of the columns, in their own units.
kkt_violation_ : float
    The most by which two rows break the optimality conditions, in double precision.
n_iter_, objective_ : number, or ndarray with one for each pair of classes
    The solver's steps, and the dual objective that it minimised.
fit_status_ : int
    0 if the fit converged, and 1 if it warned.
kernel_ : Kernel or str
    The kernel with its gamma filled in, "precomputed" or "callable".
shape_fit_ : tuple
n_features_in_ : int
feature_names_in_ : ndarray
    If X had column names.""",
    "partition_attributes": """\
labels_ : ndarray
    The cluster of each training row, as `predict` gives it.
inertia_ : float
    The weighted sum of their squared distances to their centres.
n_iter_ : int
    The steps of the longest run.
n_features_in_ : int
feature_names_in_ : ndarray
    If X had column names.""",
    "plane_attributes": """\
coef_, intercept_
    The plane, with a row and a value for each target if there are several.
n_features_in_ : int
feature_names_in_ : ndarray
    If X had column names.""",
    "classifier_attributes": """\
classes_, means_ : ndarray
coef_, intercept_ : ndarray
    The planes that give `decision_function`, in the columns' own units.
n_features_in_ : int
feature_names_in_ : ndarray
    If X had column names.""",
    "curve_attributes": """\
x_range_ : tuple
    The least and the greatest x of the fit.
n_features_in_ : int
feature_names_in_ : ndarray
    If x was a frame.""",
    "loss": """\
loss : {"log", "squared"}, default="log"
    "log" fits a line to log y, which suits errors in proportion to y, and needs positive y.
    "squared" is the least squares of y itself. It needs no starting guess.""",
    "hierarchy": """\
n_clusters : int or None, default=2
distance_threshold : float, optional
    Where to cut the tree for `labels_`: at a count, or below a height. One must be None.
metric : str or callable, default="euclidean"
    "euclidean", "manhattan", "cosine" or "precomputed". SciPy's other names, a function of two
    rows and a function from one table to its square matrix all need an n x n matrix.""",
    "hierarchy_attributes": """\
labels_ : ndarray
n_clusters_ : int
linkage_ : ndarray of shape (n_samples - 1, 4)
    The whole tree in SciPy's format, for its `dendrogram` and `fcluster`.
children_, distances_ : ndarray
    Its first two columns, and its third.
coefficient_ : float
    The mean over the rows of 1 - (the height at which it first joins) / (the greatest height).
n_leaves_, n_connected_components_, n_features_in_ : int
feature_names_in_ : ndarray
    If X had column names.""",
    "expansion_attributes": """\
kernel_ : Kernel or str
    The kernel with its gamma filled in, "precomputed" or "callable".
support_ : ndarray
    The positions of the training rows that the model holds.
X_fit_ : ndarray
    Those rows. Absent for a precomputed or callable kernel.
dual_coef_, intercept_ : ndarray
    The coefficients of those rows, and the constant.
coef_ : ndarray
    With the linear kernel only: the weights of the columns, in their own units.
n_features_in_ : int
feature_names_in_ : ndarray
    If X had column names.""",
    "fisher_attributes": """\
classes_, priors_ : ndarray
centroids_ : ndarray of shape (n_classes, n_classes - 1)
    The class means in the space of `transform`.
separations_ : ndarray
    For each projection, the share of its scatter that lies between the classes.
loo_hit_rates_ : HitRates
    Of each training row, classified by its leave-one-out projection.""",
    "search_attributes": """\
best_params_ : dict
    The winning kernel and ridge term, as arguments of the plain estimator. Give that this search's
    `standardize`, and its `fit_intercept` if it has one: their defaults differ.
alpha_, gamma_, loo_error_ : float
    Its ridge term, its width (None if it has none) and its mean squared leave-one-out residual.
cv_results_ : dict of ndarray
    Every setting with its scores, ready for a data frame. `summary` prints the best of them.
best_index_, n_search_rows_ : int""",
}


def documented(cls: _Class) -> _Class:
    """Replace each ``$name`` line of a class's docstring with the paragraph of that name."""
    lines = []
    for line in (cls.__doc__ or "").splitlines():
        text = Template(line.strip()).safe_substitute(_PARAGRAPHS)
        lines.append(indent(text, line[: len(line) - len(line.lstrip())]))
    cls.__doc__ = "\n".join(lines)
    return cls
