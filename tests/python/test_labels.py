"""Labels come back as they were given, from every classifier."""

import pickle
from enum import Enum, IntEnum, StrEnum

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from catalogue import (
    ESTIMATORS,
    GROUPS,
    G,
    every_class_weighted,
    every_classifier,
    over,
    problem,
    refit,
)
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import is_classifier

import dmx
import dmx.dask

Level = Enum("Level", {"HIGH": "high", "LOW": "low"}, type=str)
Word = StrEnum("Word", {"HIGH": "high", "LOW": "low"})
Grade = IntEnum("Grade", {"ONE": 1, "TWO": 2})
Colour = Enum("Colour", {"BLUE": "blue", "RED": "red"})
LARGE = [2**53, 2**53 + 1]


def series(dtype):
    return lambda labels: pd.Series(labels, dtype=dtype)


ANY = {
    "list": list,
    "objects": lambda labels: np.array(labels, dtype=object),
    "pandas objects": series(object),
    "pandas categories": series("category"),
}
TYPED = {
    "Polars": pl.Series,
    "Arrow": pa.array,
    "Arrow chunks": lambda labels: pa.chunked_array([labels[:2], labels[2:]]),
    "Arrow dictionary": lambda labels: pa.array(labels).dictionary_encode(),
}
INTEGERS = {
    "Int64": series("Int64"),
    "UInt64": series("UInt64"),
    "int64[pyarrow]": series("int64[pyarrow]"),
    "extension array": lambda labels: pd.array(labels, "Int64"),
    "index": lambda labels: pd.Index(labels, dtype="Int64"),
    "sparse": series("Sparse[int64]"),
    "big-endian": lambda labels: pd.Series(np.array(labels, ">i8")),
    "Int128": lambda labels: pl.Series(labels, dtype=pl.Int128),
}
FLAGS = {"boolean": series("boolean"), "bool[pyarrow]": series("bool[pyarrow]")}
TEXT = {"string": series("string"), "big-endian": lambda labels: np.array(labels, ">U4")}
# Two labels in rising order, and a way to hold them.
CASES = [
    pytest.param(pair, hold, id=f"{pair[0]!r} in {name}")
    for pair, holders in [
        (LARGE, ANY | TYPED | INTEGERS),
        ([1, 2**64 - 1], ANY),
        ([False, True], ANY | TYPED | FLAGS),
        (["high", "low"], ANY | TYPED | TEXT),
        *(
            (list(each), {k: ANY[k] for k in list(ANY)[:3]})
            for each in (Level, Word, Grade, Colour)
        ),
    ]
    for name, hold in holders.items()
]


def typed(labels):
    """The values of labels, with their types."""
    values = [each.value if isinstance(each, Enum) else each for each in labels]
    return [(value, type(value)) for value in values]


@pytest.mark.parametrize(("pair", "hold"), CASES)
def test_labels_come_back_as_given(pair, hold, path):
    labels = [pair[group] for group in GROUPS]
    y = hold(labels)
    streamed = dmx.MeanClassifier().partial_fit(G[:4], hold(labels[:4]), classes=hold(labels))
    streamed = pickle.loads(pickle.dumps(streamed)).partial_fit(G[2:], hold(labels[2:]))
    for model in (dmx.SVC().fit(G, y), streamed, dmx.dask.FisherDiscriminant().fit(G, y)):
        dmx.save(model, path)
        for each in (model, pickle.loads(pickle.dumps(model)), dmx.load(path)):
            assert typed(each.predict(G).tolist()) == typed(labels)
        assert model.score(G, hold([pair[1], *labels[1:]])) == 5 / 6
    rates = dmx.metrics.hit_rates(y, model.predict(G[[3, 1, 2, 3, 4, 5]])).by_class
    assert typed(rates) == typed(pair)
    assert list(rates.values()) == [2 / 3, 1]


@every_classifier
@given(st.sampled_from(CASES), st.integers(0, 9))
def test_how_labels_are_held_changes_no_answer(model, case, seed):
    (pair, hold), (X, codes) = case.values, problem(20, 2, 2, seed)
    y, plain = hold([pair[code] for code in codes]), refit(model, X, codes)
    assert typed(model.fit(X, y).classes_.tolist()) == typed(pair)
    assert typed(model.predict(X).tolist()) == typed(pair[code] for code in plain.predict(X))
    assert model.score(X, y) == plain.score(X, codes)


@over([dmx.dask.FisherDiscriminant(), dmx.dask.AutoKernelClassifier()])
@pytest.mark.parametrize("dtype", ["Int64", "int64[pyarrow]", "category"])
def test_labels_in_a_dask_frame(model, dtype):
    labels = [LARGE[group] for group in GROUPS] * 4
    x = np.r_[G, G + 0.1, G + 0.2, G + 0.3][:, 0]
    frame = dd.from_pandas(pd.DataFrame({"x": x, "y": pd.Series(labels, dtype=dtype)}), 3)
    model.fit(frame[["x"]], frame.y)
    assert typed(model.predict(frame[["x"]]).compute().tolist()) == typed(labels)
    assert model.score(frame[["x"]] * 0, frame.y) == 0.5


@every_class_weighted
@pytest.mark.parametrize("labels", [Level, Colour])
def test_a_class_weight_may_name_a_member(model, labels, path):
    X, codes = problem(20, 2, 2)
    expected = refit(model.set_params(class_weight={0: 9}), X, codes).decision_function(X)
    members = list(labels)
    model.set_params(class_weight={members[0]: 9}).fit(X, [members[code] for code in codes])
    dmx.save(model, path)
    np.testing.assert_array_equal(dmx.load(path).decision_function(X), expected)


@over([model for model in ESTIMATORS if is_classifier(model) and hasattr(model, "partial_fit")])
def test_batches_of_signed_and_unsigned_labels(model):
    labels = np.array(LARGE)[GROUPS]
    model.partial_fit(G, labels).partial_fit(G, labels.astype(np.uint64))
    assert typed(model.predict(G).tolist()) == typed(labels.tolist())
    assert list(dmx.metrics.hit_rates(labels, labels.astype(np.uint64)).by_class) == LARGE


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        (pd.Series([*LARGE, None] * 2, dtype="Int64"), "at row 2: every row needs a label"),
        (pd.Series([True, False, None] * 2, dtype="boolean"), "at row 2: every row needs a label"),
        (pl.Series([*LARGE, None] * 2), "at row 2: every row needs a label"),
        ([-1, 2**63, 2**63 + 1] * 2, "no integer of 64 bits holds"),
        ([1, 2**70] * 3, "no integer of 64 bits holds"),
    ],
)
@over([dmx.SVC(), dmx.AutoKernelClassifier()])
def test_labels_that_cannot_be_kept_are_refused(model, y, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(G, y)


def test_a_label_prints_on_one_line():
    assert len(str(dmx.metrics.hit_rates(["a\nb", "c"], ["c", "c"])).splitlines()) == 4
