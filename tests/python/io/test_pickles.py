import pickle
import pickletools
import pkgutil

import numpy as np
import pandas as pd
import pytest
from catalogue import (
    RELEASED,
    STREAMS,
    answers,
    assert_same,
    continued,
    every_table_model,
    problem,
    run_python,
)

import dmx
from dmx._io.moved import MOVED

#: Results, errors, functions and methods, each pickled by itself.
OTHERS = pickle.loads((RELEASED / "others" / "by_name.pickle").read_bytes())


@every_table_model
def test_a_pickle_gives_the_same_bits_and_attributes(model):
    X, y = problem()
    X = pd.DataFrame(X, columns=list("abcd"))
    copy = pickle.loads(pickle.dumps(model.fit(X, y)))
    assert_same(answers(copy, X), answers(model, X))
    np.testing.assert_equal(vars(copy), vars(model))


@every_table_model
def test_a_pickle_holds_the_record_and_names_nothing_private(model):
    state = model.fit(*problem()).__getstate__()
    kind, version, arrays = state["record"]
    assert (type(kind), version) == (str, 1)
    assert all(type(array) is np.ndarray and array.dtype != object for array in arrays.values())
    assert b"dmx._" not in pickle.dumps(model)
    assert not type(model).__module__.split(".")[-1].startswith("_")


@every_table_model
def test_a_pickle_whose_buffers_arrive_unaligned_gives_the_same_bits(model):
    X, y = problem()
    buffers = []
    stream = pickle.dumps(model.fit(X + 1e3, y), 5, buffer_callback=buffers.append)
    shifted = [memoryview(b"x" + bytes(buffer.raw()))[1:] for buffer in buffers]
    assert_same(answers(pickle.loads(stream, buffers=shifted), X + 1e3), answers(model, X + 1e3))


def test_a_newer_format_is_refused():
    state = dmx.KernelRidge().fit(*problem()).__getstate__()
    kind, version, arrays = state["record"]
    for change in ({"format": 2}, {"record": (kind, version + 1, arrays)}):
        with pytest.raises(ValueError, match="upgrade dmx"):
            dmx.KernelRidge().__setstate__(state | change)


@every_table_model
def test_a_record_with_a_short_array_is_refused_or_does_not_need_it(model):
    X, y = problem()
    answer = model.predict if hasattr(model, "predict") else model.transform
    model.fit(X, y)
    expected = answer(X)
    state = model.__getstate__()
    kind, version, arrays = state["record"]
    for name in (name for name, array in arrays.items() if array.ndim and "class" not in name):
        try:
            model.__setstate__(
                state | {"record": (kind, version, arrays | {name: arrays[name][:0]})}
            )
            found = answer(X)
        except (ValueError, IndexError):
            continue
        np.testing.assert_array_equal(found, expected, name)


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.pickle")), ids=lambda path: path.stem)
def test_what_an_earlier_release_pickled_opens_whole(path):
    """Each file holds models with a table, their answers for it, and their fitted attributes."""
    for model, X, expected, attributes in pickle.loads(path.read_bytes()):
        assert all(hasattr(model, name) for name in attributes)
        if isinstance(model, STREAMS):
            assert_same(continued(model, *X), expected, 1e-10)
            continue
        assert_same(answers(model, X), expected, 1e-10)
        assert vars(model).keys() >= model.get_params(deep=False).keys()


def test_results_and_errors_that_an_earlier_release_pickled_open_whole():
    description = pickle.loads(OTHERS["description"])
    assert description["mean"].tolist() == [2, 20]
    assert repr(description) == repr(dmx.stats.describe([[1, 10], [2, None], [3, 30]]))
    interval = pickle.loads(OTHERS["interval"])
    assert type(interval) is dmx.linear_model.Interval
    assert (interval.lower[-1], interval.upper[-1]) == (-1, 5)
    with pytest.raises(TypeError, match=r"threads is 1\.5"):
        raise pickle.loads(OTHERS["error"])


@pytest.mark.parametrize("name", [name for name in OTHERS if name.startswith("dmx.")])
def test_a_function_or_method_that_an_earlier_release_pickled_is_todays(name):
    assert pickle.loads(OTHERS[name]) is pkgutil.resolve_name(name)


def test_those_pickles_name_every_module_that_moved():
    texts = {
        text
        for data in OTHERS.values()
        for _, text, _ in pickletools.genops(data)
        if isinstance(text, str)
    }
    assert texts >= MOVED.keys()


def test_an_old_name_opens_in_a_process_that_has_not_imported_dmx():
    code = f"import pickle; print(pickle.loads({OTHERS['description']!r})['max'])"
    assert run_python("-c", code).stdout == "[ 3. 30.]\n"


def test_an_interval_has_its_public_name_whatever_was_imported():
    code = "import pickle, dmx; print(pickle.dumps(dmx.novelty.rolling_band([1, 2, 3], 2)))"
    assert "dmx.linear_model" in run_python("-c", code).stdout
