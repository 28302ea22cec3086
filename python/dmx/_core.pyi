from typing import Any

import numpy as np
from numpy.typing import NDArray

from dmx._types import (
    Ask,
    Codes,
    Context,
    CoreTable,
    CoreTimes,
    CoreWindow,
    FisherRule,
    Floats,
    PartitionSearch,
    Rank,
    RecordParts,
    SearchGrid,
    StatsOptions,
    SvmSolver,
    Table,
)

def build_info() -> tuple[str, str, str, str]: ...
def default_threads() -> int: ...
def default_memory_limit() -> int: ...
def check_table(X: CoreTable, context: Context) -> None: ...

# Model files
def save_record(
    kind: str, version: int, arrays: dict[str, NDArray[Any]], path: str, context: Context, /
) -> None: ...
def load_record(path: str, context: Context) -> RecordParts: ...

# Kernels
def gram(X: CoreTable, Y: CoreTable | None, kernel: Floats, context: Context) -> Floats: ...
def gram_float32(X: CoreTable, Y: CoreTable | None, kernel: Floats, context: Context) -> Table: ...

# Models
class _Model:
    def __init__(self, record: RecordParts) -> None: ...

class KernelRegressor(_Model): ...
class KernelClassifier(_Model): ...
class KernelDetector(_Model): ...
class KernelClusterer(_Model): ...
class Prototypes(_Model): ...
class Manifolds(_Model): ...

def kernel_values(model: KernelRegressor, X: CoreTable, context: Context) -> Floats: ...
def kernel_labels(model: KernelClassifier, X: CoreTable, context: Context) -> Codes: ...
def kernel_scores(model: KernelClassifier, X: CoreTable, context: Context) -> Floats: ...
def kernel_probabilities(model: KernelClassifier, X: CoreTable, context: Context) -> Floats: ...
def kernel_log_probabilities(model: KernelClassifier, X: CoreTable, context: Context) -> Floats: ...
def kernel_projections(model: KernelClassifier, X: CoreTable, context: Context) -> Floats: ...
def kernel_pair_scores(model: KernelClassifier, X: CoreTable, context: Context) -> Floats: ...
def novelty_scores(model: KernelDetector, X: CoreTable, context: Context) -> Floats: ...
def novelty_labels(model: KernelDetector, X: CoreTable, context: Context) -> Codes: ...
def kernel_clusters(model: KernelClusterer, X: CoreTable, context: Context) -> Codes: ...
def nearest_labels(model: Prototypes, X: CoreTable, context: Context) -> Codes: ...
def point_distances(model: Prototypes, X: CoreTable, context: Context) -> Floats: ...
def inertia(model: Prototypes, X: CoreTable, weights: Floats | None, context: Context) -> float: ...
def manifold_labels(model: Manifolds, X: CoreTable, context: Context) -> Codes: ...
def manifold_distances(model: Manifolds, X: CoreTable, context: Context) -> Floats: ...

# Kernel ridge
def fit_kernel_ridge(
    X: CoreTable,
    y: Floats,
    weights: Floats | None,
    kernel: Floats,
    standardize: bool,
    alphas: list[float],
    fit_intercept: bool,
    rank: Rank,
    context: Context,
) -> RecordParts: ...
def fit_kernel_interpolator(
    X: CoreTable,
    y: Floats,
    weights: Floats | None,
    kernel: Floats,
    standardize: bool,
    fit_intercept: bool,
    context: Context,
) -> RecordParts: ...
def fit_kernel_ridge_cv(
    X: CoreTable,
    y: Floats,
    weights: Floats | None,
    grid: SearchGrid,
    standardize: bool,
    fit_intercept: bool,
    rank: int | None,
    context: Context,
) -> RecordParts: ...

# Discriminants
def fit_least_squares_discriminator(
    X: CoreTable,
    y: Codes,
    weights: Floats | None,
    kernel: Floats,
    standardize: bool,
    alpha: float,
    fit_intercept: bool,
    rank: Rank,
    context: Context,
) -> RecordParts: ...
def fit_kernel_fisher(
    X: CoreTable,
    y: Codes,
    weights: Floats | None,
    kernel: Floats,
    standardize: bool,
    alpha: float,
    penalty: int,
    rule: FisherRule,
    rank: Rank,
    context: Context,
) -> RecordParts: ...
def fit_sparse_kernel_fisher(
    X: CoreTable,
    y: Codes,
    weights: Floats | None,
    kernel: Floats,
    standardize: bool,
    n_terms: int,
    alpha: float,
    rule: FisherRule,
    max_candidates: int,
    seed: int,
    context: Context,
) -> RecordParts: ...
def fit_kernel_fisher_cv(
    X: CoreTable,
    y: Codes,
    weights: Floats | None,
    grid: SearchGrid,
    standardize: bool,
    penalty: int,
    rule: FisherRule,
    rank: int | None,
    context: Context,
) -> RecordParts: ...

# Support vector machines
class NotSeparable(ValueError): ...

def fit_svc(
    X: CoreTable,
    y: Codes,
    weights: Floats | None,
    kernel: Floats,
    standardize: bool,
    default_gamma: int,
    solver: SvmSolver,
    start: RecordParts | None,
    C: float,
    class_weight: dict[int, float],
    probability: bool,
    seed: int,
    break_ties: bool,
    context: Context,
) -> RecordParts: ...
def fit_max_margin(
    X: CoreTable,
    y: Codes,
    weights: Floats | None,
    kernel: Floats,
    standardize: bool,
    solver: SvmSolver,
    break_ties: bool,
    context: Context,
) -> RecordParts: ...
def fit_svr(
    X: CoreTable,
    y: Floats,
    weights: Floats | None,
    kernel: Floats,
    standardize: bool,
    default_gamma: int,
    solver: SvmSolver,
    start: RecordParts | None,
    C: float,
    epsilon: float,
    context: Context,
) -> RecordParts: ...
def fit_one_class_svm(
    X: CoreTable,
    weights: Floats | None,
    kernel: Floats,
    standardize: bool,
    default_gamma: int,
    solver: SvmSolver,
    start: RecordParts | None,
    nu: float,
    context: Context,
) -> RecordParts: ...

# Clustering
def fit_kmeans(
    X: CoreTable,
    weights: Floats | None,
    standardize: bool,
    search: PartitionSearch,
    starts: Floats | None,
    tol: float,
    context: Context,
) -> RecordParts: ...
def fit_kernel_kmeans(
    X: CoreTable,
    start_labels: Codes | None,
    weights: Floats | None,
    kernel: Floats,
    standardize: bool,
    search: PartitionSearch,
    start_points: Floats | None,
    rank: int | None,
    context: Context,
) -> RecordParts: ...
def choose_k(
    X: CoreTable,
    candidates: list[int],
    max_silhouette_rows: int,
    seed: int,
    standardize: bool,
    context: Context,
) -> tuple[int, NDArray[np.int64], Floats, Floats, bool]: ...
def linkage(X: CoreTable, method: int, metric: int, context: Context) -> Floats: ...
def linkage_of_pairs(distances: Floats, method: int, context: Context) -> Floats: ...
def fit_agglomerative(
    X: CoreTable,
    n_clusters: int,
    height: float | None,
    method: int,
    metric: int,
    standardize: bool,
    context: Context,
) -> RecordParts: ...
def fit_divisive(
    X: CoreTable,
    n_clusters: int,
    height: float | None,
    method: int,
    metric: int,
    standardize: bool,
    context: Context,
) -> RecordParts: ...
def cut(record: RecordParts, n_clusters: int, height: float | None) -> Codes: ...
def fit_manifolds(
    X: CoreTable,
    n_clusters: int | None,
    max_dim: int,
    min_cluster_fraction: float,
    seed: int,
    standardize: bool,
    context: Context,
) -> RecordParts: ...
def describe_manifolds(
    model: Manifolds,
) -> list[tuple[Floats, Floats, float, int, NDArray[np.int64], float, float | None]]: ...

# Metrics
def hit_rates(
    y_true: Codes, y_pred: Codes, sample_weight: Floats | None, class_weight: Floats | None
) -> tuple[float, list[int], list[float], float]: ...

# Statistics
def mean(x: Table, options: StatsOptions, context: Context) -> Floats: ...
def median(x: Table, options: StatsOptions, context: Context) -> Floats: ...
def variance(x: Table, options: StatsOptions, context: Context) -> Floats: ...
def std(x: Table, options: StatsOptions, context: Context) -> Floats: ...
def iqr(x: Table, options: StatsOptions, context: Context) -> Floats: ...
def coefficient_of_variation(x: Table, options: StatsOptions, context: Context) -> Floats: ...
def standard_error(x: Table, options: StatsOptions, context: Context) -> Floats: ...
def mean_absolute_deviation(x: Table, options: StatsOptions, context: Context) -> Floats: ...
def median_absolute_deviation(x: Table, options: StatsOptions, context: Context) -> Floats: ...
def zscore(x: Table, options: StatsOptions, context: Context) -> Floats: ...
def covariance(x: Table, options: StatsOptions, context: Context) -> Floats: ...
def correlation(x: Table, options: StatsOptions, context: Context) -> Floats: ...
def describe(x: Table, options: StatsOptions, context: Context) -> Floats: ...
def percentile(x: Table, q: Floats, options: StatsOptions, context: Context) -> Floats: ...
def fit_line(x: Table, y: Table, options: StatsOptions, context: Context) -> Floats: ...
def sample_means(
    x: Table, sample_size: int, n_samples: int, seed: int, options: StatsOptions, context: Context
) -> Floats: ...

class Moments:
    def __init__(self, nan_policy: int, /) -> None: ...
    @staticmethod
    def of(record: RecordParts, /) -> Moments: ...
    def copy(self) -> Moments: ...
    def update(self, x: Table, context: Context, /) -> None: ...
    def merge(self, other: Moments, /) -> None: ...
    def count(self) -> int: ...
    def mean(self) -> Floats: ...
    def variance(self, ddof: float, /) -> Floats: ...
    def std(self, ddof: float, /) -> Floats: ...
    def covariance(self, ddof: float, /) -> Floats: ...
    def correlation(self) -> Floats: ...
    def record(self) -> RecordParts: ...

# Novelty
def rolling_band(
    x: Table, window: CoreWindow, times: CoreTimes, threshold: float, context: Context
) -> tuple[Floats, Floats]: ...
def rolling_mean(x: Table, window: CoreWindow, times: CoreTimes, context: Context) -> Floats: ...
def rolling_std(
    x: Table, window: CoreWindow, times: CoreTimes, ddof: float, context: Context
) -> Floats: ...
def rolling_zscore(x: Table, window: CoreWindow, times: CoreTimes, context: Context) -> Floats: ...
def fit_zscore_detector(
    X: Table, weights: Floats | None, threshold: float, robust: bool, context: Context
) -> RecordParts: ...

class ZScoreDetector(_Model): ...

def column_zscores(model: ZScoreDetector, X: Table, context: Context) -> Floats: ...
def zscore_scores(model: ZScoreDetector, X: Table, context: Context) -> Floats: ...
def zscore_labels(model: ZScoreDetector, X: Table, context: Context) -> Codes: ...

class Monitor:
    def __init__(self, window: CoreWindow, threshold: float, rate: float | None, /) -> None: ...
    @staticmethod
    def of(record: RecordParts, /) -> Monitor: ...
    def update(
        self, x: Table, times: CoreTimes, context: Context, /
    ) -> tuple[Floats, NDArray[np.bool_]]: ...
    def step(self, value: float, time: CoreTimes, /) -> tuple[float, bool]: ...
    def step_at(self, value: float, time: float, /) -> tuple[float, bool]: ...
    def rows_seen(self) -> int: ...
    def record(self) -> RecordParts: ...

# Planes and curves
class LinearRegressor(_Model): ...
class LinearClassifier(_Model): ...
class Curve(_Model): ...

def linear_values(model: LinearRegressor, X: Table, context: Context) -> Floats: ...
def linear_interval(
    model: LinearRegressor, X: Table, level: float, context: Context
) -> tuple[Floats, Floats]: ...
def linear_errors(model: LinearRegressor) -> Floats: ...
def linear_labels(model: LinearClassifier, X: Table, context: Context) -> Codes: ...
def linear_scores(model: LinearClassifier, X: Table, context: Context) -> Floats: ...
def linear_probabilities(model: LinearClassifier, X: Table, context: Context) -> Floats: ...
def linear_log_probabilities(model: LinearClassifier, X: Table, context: Context) -> Floats: ...
def linear_projections(model: LinearClassifier, X: Table, context: Context) -> Floats: ...
def curve_values(model: Curve, x: Floats, context: Context) -> Floats: ...
def curve_interval(
    model: Curve, x: Floats, level: float, context: Context
) -> tuple[Floats, Floats]: ...
def curve_errors(model: Curve) -> Floats: ...
def fit_linear_regression(
    X: Table, y: Floats, weights: Floats | None, fit_intercept: bool, tol: float, context: Context
) -> RecordParts: ...
def fit_ridge(
    X: Table,
    y: Floats,
    weights: Floats | None,
    fit_intercept: bool,
    alphas: list[float],
    form: int,
    context: Context,
) -> RecordParts: ...
def fit_ridge_cv(
    X: Table,
    y: Floats,
    weights: Floats | None,
    fit_intercept: bool,
    alphas: list[float],
    alpha_per_target: bool,
    keep_errors: bool,
    context: Context,
) -> RecordParts: ...
def fit_polynomial(
    x: Floats, y: Floats, weights: Floats | None, degree: int, fit_intercept: bool, context: Context
) -> RecordParts: ...
def fit_exponential(
    x: Floats, y: Floats, weights: Floats | None, loss: int, context: Context
) -> RecordParts: ...
def fit_power(
    x: Floats, y: Floats, weights: Floats | None, loss: int, context: Context
) -> RecordParts: ...
def fit_mean_classifier(
    X: Table, y: Codes, weights: Floats | None, threshold: int, standardize: bool, context: Context
) -> RecordParts: ...
def fit_fisher(
    X: Table,
    y: Codes,
    weights: Floats | None,
    shrinkage: float | None,
    auto_shrinkage: bool,
    rule: FisherRule,
    context: Context,
) -> RecordParts: ...

# Rows in blocks
def block_answer(
    question: RecordParts,
    X: Table,
    y: Floats | None,
    labels: Codes | None,
    weights: Floats | None,
    number: int,
    context: Context,
) -> RecordParts: ...
def merge_answers(first: RecordParts, second: RecordParts, context: Context) -> RecordParts: ...
def blocks_linear_regression(
    ask: Ask, fit_intercept: bool, tol: float, context: Context
) -> RecordParts: ...
def blocks_ridge(
    ask: Ask, fit_intercept: bool, alphas: list[float], form: int, context: Context
) -> RecordParts: ...
def blocks_mean_classifier(
    ask: Ask, threshold: int, standardize: bool, context: Context
) -> RecordParts: ...
def blocks_fisher(
    ask: Ask, shrinkage: float | None, auto_shrinkage: bool, rule: FisherRule, context: Context
) -> RecordParts: ...
def blocks_kernel_ridge(
    ask: Ask,
    kernel: Floats,
    standardize: bool,
    alphas: list[float],
    fit_intercept: bool,
    rank: Rank,
    context: Context,
) -> RecordParts: ...
def blocks_kernel_fisher(
    ask: Ask,
    kernel: Floats,
    standardize: bool,
    alpha: float,
    penalty: int,
    rule: FisherRule,
    rank: Rank,
    context: Context,
) -> RecordParts: ...
def blocks_kmeans(
    ask: Ask,
    standardize: bool,
    search: PartitionSearch,
    starts: Floats | None,
    tol: float,
    context: Context,
) -> RecordParts: ...
def blocks_describe(ask: Ask, options: StatsOptions, context: Context) -> Floats: ...
