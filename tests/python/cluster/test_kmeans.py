import numpy as np
import pytest
from catalogue import GROUPS, G, blobs, public_table, same_partition
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import cluster
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import silhouette_score

import dmx
from dmx.cluster import ChoiceOfK, KMeans, choose_k
from reference import cluster as reference

seeds = st.integers(0, 10**6)
cut_short = pytest.mark.filterwarnings("ignore:k-means stopped at max_iter")


@cut_short
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("steps", [1, 4, 300])
@pytest.mark.parametrize(
    ("rows", "columns", "count"),
    [(500, 1, 3), (3000, 2, 70), (2500, 9, 17), (2500, 16, 150), (900, 70, 21), (50, 200, 2)],
)
def test_the_bounded_steps_are_lloyds(rows, columns, count, steps, dtype):
    X = blobs(rows, columns, 5).astype(dtype)
    model = KMeans(count, init=X[:count], max_iter=steps).fit(X)
    exact = X.astype(float)
    centres, labels = reference.lloyd(exact, exact[:count], steps)
    assert_array_equal(model.labels_, labels)
    assert_array_equal(model.predict(X), labels)
    assert model.cluster_centers_.dtype == dtype
    assert_allclose(model.cluster_centers_, centres, atol=1e-12, rtol=np.finfo(dtype).eps)
    assert_allclose(model.inertia_, ((exact - centres[labels]) ** 2).sum(), rtol=1e-11)


@cut_short
@pytest.mark.parametrize("spread", [0.1, 1e-3, 1e-6])
@pytest.mark.parametrize(("columns", "count"), [(2, 5), (3, 40), (10, 70), (70, 12)])
def test_dense_clumps_with_far_outliers_take_lloyds_steps(columns, count, spread):
    """Centres leave the clumps for the outliers, and single precision blurs the tighter clumps."""
    random = np.random.default_rng(columns)
    X = random.normal(size=(3, columns))[np.arange(3000) % 3]
    X += spread * random.normal(size=X.shape)
    X[-90:] += 5 * random.standard_cauchy((90, 1)) * random.normal(size=(90, columns))
    for steps in (3, 6, 12, 40):
        model = KMeans(count, init=X[:count], max_iter=steps).fit(X)
        nearest = reference.squared_distances(X, model.cluster_centers_).argmin(axis=1)
        assert_array_equal(model.labels_, nearest)
        assert_array_equal(model.predict(X), nearest)


@given(seed=seeds, far=st.sampled_from([0, 1e3, 1e6, 1e9]), columns=st.sampled_from([2, 11, 65]))
def test_weighted_sparse_and_distant_rows_take_lloyds_steps(seed, far, columns):
    """Two sets of clusters lie so far apart that single precision cannot see within them."""
    random = np.random.default_rng(seed)
    X = blobs(300, columns, 4, seed) * (random.uniform(size=(300, columns)) < 0.6)
    X[:, 0] = random.normal(size=300) + far * (np.arange(300) % 2 - 0.5)
    weights = random.uniform(0.1, 10, 300)
    centres, labels = reference.lloyd(X, X[:10], weights=weights)
    for table in (X, sparse.csr_array(X)):
        model = KMeans(10, init=X[:10]).fit(table, sample_weight=weights)
        assert_array_equal(model.labels_, labels)
        assert_allclose(model.cluster_centers_, centres, atol=1e-12, rtol=1e-14)
        for rows in (X, sparse.csr_array(X)):
            assert_array_equal(model.predict(rows), labels)
            distances = np.sqrt(reference.squared_distances(X, model.cluster_centers_))
            assert_allclose(model.transform(rows), distances, rtol=1e-9, atol=1e-6)
            assert_allclose(model.score(rows, sample_weight=weights), -model.inertia_)


@cut_short
@pytest.mark.parametrize("settings", [{"tol": 0}, {"tol": 1e-2}, {"tol": 0, "max_iter": 3}])
def test_from_given_centres_it_is_scikit_learns(settings):
    X = blobs(2000, 4, 6)
    ours, theirs = (k(12, init=X[:12], **settings).fit(X) for k in (KMeans, cluster.KMeans))
    assert_array_equal(ours.labels_, theirs.labels_)
    assert_allclose(ours.cluster_centers_, theirs.cluster_centers_)
    assert_allclose(ours.transform(X), theirs.transform(X))
    assert (ours.inertia_, ours.n_iter_) == pytest.approx((theirs.inertia_, theirs.n_iter_))
    assert_array_equal(ours.get_feature_names_out(), theirs.get_feature_names_out())


@cut_short
@pytest.mark.parametrize("start", [[[0], [12]], [[1], [11]], [[0], [1]]])
@pytest.mark.parametrize("settings", [{"tol": 0}, {"tol": 0.5}, {"tol": 0, "max_iter": 1}])
def test_the_shortest_runs_are_counted_as_scikit_learns(start, settings):
    ours, theirs = (k(2, init=start, **settings).fit(G) for k in (KMeans, cluster.KMeans))
    assert ours.n_iter_ == theirs.n_iter_


@pytest.mark.parametrize("count", [2, 3])
@given(seed=seeds, columns=st.sampled_from([1, 2, 5, 20]))
def test_on_a_handful_of_rows_every_seed_reaches_the_optimum(count, seed, columns):
    X = np.random.default_rng(seed).normal(size=(9, columns))
    found = [KMeans(count, random_state=state).fit(X).inertia_ for state in range(5)]
    assert_allclose(found, reference.least_inertia(X, count), rtol=1e-9)


@pytest.mark.parametrize("rows", [2000, 40_000])
def test_refining_finds_every_cluster_of_a_grid(rows):
    grid = 7.0 * np.mgrid[:7, :7].reshape(2, -1).T
    X = grid[np.arange(rows) % 49] + np.random.default_rng(0).normal(size=(rows, 2))
    best = KMeans(49, init=grid).fit(X).inertia_
    for seed in range(3):
        assert KMeans(49, random_state=seed).fit(X).inertia_ < 1.001 * best
        assert KMeans(49, init=X[:98:2] + seed, refine=True).fit(X).inertia_ < 1.001 * best
    plain = [KMeans(49, refine=False, random_state=seed).fit(X).inertia_ for seed in range(5)]
    assert max(plain) > 1.05 * best


@pytest.mark.parametrize("rows", [9000, 50_000])
def test_refining_on_a_sample_keeps_a_rare_far_cluster(rows):
    X = np.vstack([blobs(rows, 2, 3), [[1e4, 0], [1e4, 1]]])
    assert [1e4, 0.5] in KMeans(4, random_state=0).fit(X).cluster_centers_.tolist()


@pytest.mark.parametrize("name", ["a3", "unbalance"])
def test_it_finds_the_clusters_of_standard_sets(name):
    X, y = public_table(f"clustering/sipu_{name}.csv")
    means = np.array([X[y == label].mean(axis=0) for label in np.unique(y)])
    best = KMeans(len(means), init=means).fit(X).inertia_
    assert KMeans(len(means), random_state=0).fit(X).inertia_ <= 1.001 * best


@pytest.mark.parametrize("refine", [False, True])
@pytest.mark.parametrize("init", ["k-means++", "random"])
def test_any_start_ends_with_each_centre_at_its_members_mean(init, refine):
    X = blobs(1500, 3, 4)
    model = KMeans(9, init=init, refine=refine, random_state=1).fit(X)
    centres, labels = reference.lloyd(X, model.cluster_centers_, 1)
    assert_array_equal(model.labels_, labels)
    assert_allclose(model.cluster_centers_, centres, atol=1e-13)


def test_drawn_starts_follow_the_weights_and_more_are_better():
    X = blobs(600, 2, 8)
    one, many = (
        [KMeans(8, init="random", n_init=n, refine=False, random_state=s).fit(X) for s in range(9)]
        for n in (1, 10)
    )
    assert sum(m.inertia_ for m in many) < sum(m.inertia_ for m in one)
    for init in ("k-means++", "random"):
        model = KMeans(2, init=init, n_init=1, refine=False, random_state=0)
        model.fit([[0], [1], [50], [60]], sample_weight=[1, 1, 1e-12, 1e-12])
        assert_allclose(np.sort(model.cluster_centers_.ravel()), [0, 1], atol=1e-9)


def test_a_callable_gives_each_start():
    calls = []

    def init(X, n_clusters, random_state):
        calls.append(random_state.choice(len(X), n_clusters, replace=False))
        return X[calls[-1]]

    assert same_partition(KMeans(2, init=init, n_init=3).fit_predict(G), GROUPS)
    assert len(calls) == 3


def test_it_does_not_stop_early_beside_an_outlier():
    X = np.r_[:10, 1e4][:, None]
    model = KMeans(3, init=[[0], [1], [1e4]]).fit(X)
    means = [X[model.labels_ == c].mean() for c in range(3)]
    assert_allclose(model.cluster_centers_.ravel(), means)


def test_an_empty_cluster_takes_the_farthest_row():
    model = KMeans(3, init=[[1], [11], [1e3]]).fit(np.r_[G, [[30]]])
    assert model.cluster_centers_.ravel().tolist() == [1, 11, 30]
    assert sorted(KMeans(6, init=np.zeros((6, 1))).fit_predict(G)) == list(range(6))


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("init", ["k-means++", "random", np.zeros((5, 2))])
def test_more_clusters_than_distinct_rows_is_a_warning(init, form):
    X = np.repeat([[0.1, 0.7], [0.3, 0], [1e9, 0.1]], [7, 300, 11], axis=0)
    with pytest.warns(ConvergenceWarning, match=r"distinct clusters \(3\)"):
        model = KMeans(5, init=init, random_state=0).fit(form(X))
    assert model.inertia_ == 0
    assert model.n_iter_ < 10
    assert_array_equal(model.cluster_centers_[model.labels_], X)


@given(seed=seeds, count=st.integers(2, 20))
def test_ties_go_to_the_first_centre(seed, count):
    X = np.random.default_rng(seed).integers(6, size=(200, 2)).astype(float)
    model = KMeans(count, random_state=seed).fit(X)
    distances = model.transform(X)
    assert_allclose(distances[np.arange(200), model.labels_], distances.min(axis=1))
    assert_array_equal(model.predict(X), model.labels_)
    assert KMeans(2, init=[[2], [0]]).fit([[2], [0]]).predict([[1]]) == 0


def test_wide_sparse_rows_stay_sparse():
    groups = np.arange(400) % 2
    columns = np.c_[groups, np.random.default_rng(0).integers(2, 10**5, 400)].ravel()
    X = sparse.csr_array((np.tile([5.0, 1], 400), columns, np.arange(401) * 2), (400, 10**5))
    with dmx.config_context(memory_limit=1e8):
        assert same_partition(KMeans(2, random_state=0).fit_predict(X), groups)


def test_standardised_centres_are_in_the_units_of_the_table():
    X = blobs(300, 2, 3) * [1, 1e4] + 50
    scaled = (X - X.mean(axis=0)) / X.std(axis=0)
    ours = KMeans(3, standardize=True, random_state=0).fit(X)
    plain = KMeans(3, random_state=0).fit(scaled)
    assert_allclose(ours.cluster_centers_, plain.cluster_centers_ * X.std(axis=0) + X.mean(axis=0))
    assert_allclose(ours.transform(X), plain.transform(scaled))
    assert_allclose(ours.inertia_, plain.inertia_)


def test_assigned_centres_predict():
    model = KMeans(2).fit(G)
    model.cluster_centers_ = model.cluster_centers_[::-1]
    assert_array_equal(model.predict(G), 1 - GROUPS)
    with pytest.raises(ValueError, match="finite rows of 1 columns"):
        model.cluster_centers_ = [[np.nan]]


def test_a_limit_gives_a_usable_model_and_a_warning(capsys):
    X = blobs(3000, 3, 1)
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        model = KMeans(20, max_iter=2, refine=False, verbose=1).fit(X)
    assert_array_equal(model.predict(X), model.labels_)
    assert capsys.readouterr().out.startswith("[KMeans] 2 iterations")
    with dmx.config_context(time_limit=1e-9), pytest.warns(ConvergenceWarning, match="time limit"):
        model = KMeans(20).fit(X)
    assert_array_equal(model.predict(X), model.labels_)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n_clusters": 7}, "n_clusters is 7, but must be at most the number of rows"),
        ({"n_clusters": 0}, "n_clusters is 0"),
        ({"n_init": 0}, "n_init is 0"),
        ({"max_iter": 0}, "max_iter is 0"),
        ({"tol": -1}, "tol is -1"),
        ({"init": "best"}, "init is 'best'"),
        ({"init": [[0], [1], [2]]}, r"init has the shape \(3, 1\)"),
        ({"init": [[0], [np.nan]]}, "init contains NaN at row 1"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(ValueError, match=message):
        KMeans(2).set_params(**settings).fit(G)


def test_too_few_weighted_rows_and_rows_too_far():
    with pytest.raises(ValueError, match="only 2 rows have a positive weight"):
        KMeans(3).fit(G, sample_weight=[1, 0, 0, 0, 0, 1])
    with pytest.raises(ValueError, match="row 1 of X overflow"):
        KMeans(2).fit(G).predict([[0], [1e300]])
    assert KMeans(2).fit(G).predict([[-1e15], [1e15]]).tolist() == [0, 1]


def test_choose_k_gives_the_inertia_and_silhouette_of_each_fit():
    X = 12 * np.eye(4)[np.arange(400) % 4] + blobs(400, 4, 1)
    choice = choose_k(X, [5, 1, 2, 4, 3, 3])
    assert (choice.best_k, choice.k.tolist()) == (4, [1, 2, 3, 4, 5])
    fits = [KMeans(k, random_state=0).fit(X) for k in choice.k]
    assert_allclose(choice.inertia, [fit.inertia_ for fit in fits])
    expected = [np.nan] + [silhouette_score(X, fit.labels_) for fit in fits[1:]]
    assert_allclose(choice.silhouette, expected)
    sampled = choose_k(X * [1, 1e6, 1, 1], max_silhouette_rows=80, standardize=True)
    assert (sampled.best_k, sampled.k.tolist()) == (4, list(range(2, 11)))


def test_choose_k_at_its_limits():
    assert choose_k(G).k.tolist() == [2, 3, 4, 5]
    with dmx.config_context(time_limit=1e-9), pytest.warns(ConvergenceWarning, match="after k=2"):
        assert choose_k(G).best_k == 2
    for k, message in [(3, "k is 3"), ([], r"k is \[\]"), ([2, 7], "n_clusters is 7")]:
        with pytest.raises(ValueError, match=message):
            choose_k(G, k)
    with pytest.raises(ValueError, match="too few distinct rows"):
        choose_k(np.ones((5, 2)))


def test_a_choice_says_when_the_best_count_is_the_last():
    rows = [[0], [1], [10], [11], [20], [21]]
    assert "try more" in str(choose_k(rows, [2, 3]))
    assert "try more" not in str(choose_k(rows, [2, 3, 4]))


@pytest.mark.parametrize(
    ("silhouette", "structure"),
    [(0.13, "very weak"), (0.4, "weak"), (0.6, "reasonable"), (0.9, "strong")],
)
def test_a_choice_says_when_the_structure_is_weak(silhouette, structure):
    choice = ChoiceOfK(2, np.array([2, 3]), np.array([9.0, 5]), np.array([silhouette, 0.1]))
    assert choice.structure == structure
    for shown in (str(choice), choice._repr_html_()):
        assert ("The structure is" in shown) == ("weak" in shown) == (silhouette < 0.5)
        assert ("- best" in shown) == (silhouette > 0.25)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("columns", [2, 10])
def test_rows_without_clusters_have_a_weak_structure(seed, columns):
    random = np.random.default_rng(seed)
    for draw in (random.normal, random.uniform):
        assert "weak" in choose_k(draw(size=(300, columns)), range(2, 6)).structure


def test_a_choice_is_a_tuple_and_a_table():
    best, k, inertia, silhouette = choice = choose_k(G, [1, 2, 3])
    table = choice.to_pandas()
    assert (best, table.index.tolist()) == (2, k.tolist())
    assert_array_equal(table[["inertia", "silhouette"]], np.c_[inertia, silhouette])
    assert choose_k(G, [1]).structure is None


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_empty_columns_change_nothing(seed, standardize):
    random = np.random.default_rng(seed)
    X = random.normal(size=(400, 70)) * (random.random((400, 70)) < 0.2)
    places = np.sort(random.choice(5000, 70, replace=False))
    wide = np.zeros((400, 5000))
    wide[:, places] = X
    start, weights = wide[:6].copy(), random.integers(3, size=400)
    start[:, ::50] += 0.01
    dense, thin = (
        KMeans(6, init=start, tol=1e-4, standardize=standardize).fit(each, sample_weight=weights)
        for each in (wide, sparse.csr_array(wide))
    )
    assert_array_equal(thin.labels_, dense.labels_)
    assert_allclose(thin.cluster_centers_, dense.cluster_centers_, atol=1e-12)
    assert_allclose(thin.inertia_, dense.inertia_)
    for rows in (wide[:1], wide[:30] + np.eye(30, 5000), wide):
        few = sparse.csr_array(rows)
        assert_array_equal(thin.predict(few), dense.predict(rows))
        assert_allclose(thin.transform(few), dense.transform(rows))
        assert_allclose(thin.score(few), dense.score(rows))


@pytest.mark.parametrize("factor", [1, 1e-200, 1e150])
def test_hashed_rows_need_memory_only_for_the_centres_that_they_get(factor):
    columns = np.random.default_rng(0).integers(2**18, size=(4, 5))[np.arange(60) % 4]
    X = sparse.csr_array(
        (np.full(300, factor), (np.arange(300) // 5, columns.ravel())), (60, 2**18)
    )
    with dmx.config_context(memory_limit=4e7):
        model = KMeans(4, random_state=0).fit(X)
    assert_allclose(model.cluster_centers_[model.labels_[:4]], X[:4].toarray())
    assert_array_equal(model.predict(X), model.labels_)


@pytest.mark.parametrize("seed", range(4))
def test_at_the_time_limit_every_cluster_has_rows(seed):
    X = blobs(1000, 3, 5)
    with dmx.config_context(time_limit=1e-9), pytest.warns(ConvergenceWarning, match="time limit"):
        model = KMeans(300, random_state=seed).fit(X)
    assert len(set(model.labels_)) == 300
    assert_array_equal(model.predict(X), model.labels_)
    assert_allclose(model.inertia_, -model.score(X))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("seed", range(3))
def test_many_repeated_rows_are_their_distinct_rows_with_weights(seed, dtype):
    random = np.random.default_rng(seed)
    distinct = blobs(400, 3, 5).astype(dtype)
    rows, weights = np.r_[:400, random.integers(400, size=5000)], random.integers(3, size=5400)
    whole = KMeans(9, random_state=0).fit(distinct[rows], sample_weight=weights)
    short = KMeans(9, random_state=0).fit(distinct, sample_weight=np.bincount(rows, weights))
    assert_array_equal(whole.labels_, short.labels_[rows])
    assert_allclose(whole.inertia_, short.inertia_)
    with pytest.warns(ConvergenceWarning, match=r"distinct clusters \(4\)"):
        KMeans(9).fit(distinct[rows % 4])
