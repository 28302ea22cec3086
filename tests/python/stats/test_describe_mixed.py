"""`describe` of text, categories and dates."""

import pickle
from collections import Counter
from datetime import date, datetime, time, timedelta

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dmx.dask
from dmx.stats import describe

DAYS = [datetime(2024, 1, 1), None, datetime(2024, 1, 3), datetime(2024, 1, 11)]
FRAME = pd.DataFrame(
    {
        "price": [1.0, 2, None, 6],
        "town": [None, "Ulm", "Oslo", "Ulm"],
        "size": pd.Categorical(["S", "L", "S", "L"], ["XS", "S", "L"]),
        "day": DAYS,
    }
)
DATES = [datetime(2024, 1, day) for day in (5, 1, 2, 3, 7, 11)]
EXPECTED = [
    [*describe(FRAME.price).values[0], None, None, None],
    [3, 1, *[None] * 7, 2, "Ulm", 2],
    [4, 0, *[None] * 7, 2, "L", 2],
    [3, 1, DATES[0], timedelta(days=28**0.5), *DATES[1:], None, None, None],
]
FORMS = {
    "pandas": FRAME,
    "nullable": FRAME.convert_dtypes(),
    "pandas on Arrow": FRAME.convert_dtypes(dtype_backend="pyarrow"),
    "pandas objects": FRAME.astype(object),
    "dates": FRAME.assign(day=FRAME.day.dt.date),
    "nanoseconds": FRAME.astype({"day": "M8[ns]"}),
    "one name": FRAME.set_axis([7] * 4, axis=1),
    "levels": pd.concat({"all": FRAME}, axis=1),
    "Polars": pl.from_pandas(FRAME),
    "Polars dates": pl.from_pandas(FRAME).cast({"day": pl.Date}),
    "Arrow": pa.table(FRAME),
    "Arrow batch": pa.RecordBatch.from_pandas(FRAME),
    "objects": FRAME.to_numpy(),
    "lists": FRAME.to_numpy().tolist(),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("function", [describe, dmx.dask.describe])
def test_every_form_gives_one_description(function, form):
    description = pickle.loads(pickle.dumps(function(FORMS[form])))
    assert description.values.tolist() == EXPECTED
    assert list(dict(description)) == [*describe([1]).statistics, "unique", "top", "freq"]
    assert description.to_pandas()["top"].tolist()[1:3] == ["Ulm", "L"]
    assert description.to_polars()["max"].to_list() == ["6.0", None, None, "2024-01-11 00:00:00"]


@pytest.mark.parametrize("blocks", [1, 3, 4])
def test_dask_frames(blocks):
    frame = dd.from_pandas(FRAME, blocks)
    assert dmx.dask.describe(frame).values.tolist() == EXPECTED
    assert dmx.dask.describe(frame[frame.price > 1].town)["freq"] == 2


def test_the_print():
    assert repr(describe(FRAME[["town", "size"]])).splitlines() == [
        "      count  missing  unique  top  freq",
        "town      3        1       2  Ulm     2",
        "size      4        0       2    L     2",
    ]
    assert repr(describe(FRAME)).splitlines()[-1].split() == [
        *("day", "3", "1", "2024-01-05", "5", "days,", "6:59:46"),
        *(str(day.date()) for day in DATES[1:]),
    ]


def test_statistics_keep_their_labels():
    assert describe(FRAME)["mean"].to_dict() == {
        "price": 3,
        "town": None,
        "size": None,
        "day": DATES[0],
    }
    assert describe(FORMS["Polars"])["min"].row(0) == (1, None, None, DATES[1])
    assert describe(FORMS["Polars"])["unique"].row(0) == (None, 2, 2, None)
    assert describe(FRAME.town)["top"] == describe(pa.array(FRAME.town))["top"] == "Ulm"
    assert describe(np.array(DAYS, "M8[D]"))["max"] == describe(pl.Series(DAYS))["max"] == DAYS[-1]


@pytest.mark.parametrize("hold", [pd.Series, pl.from_pandas, pa.array, list])
def test_dates_show_in_their_own_zone(hold):
    zoned = FRAME.day.dt.tz_localize("Asia/Tokyo")
    assert "2024-01-11 00:00:00+09:00" in repr(describe(hold(zoned)))


def test_durations_and_extremes():
    assert describe(FRAME.day - DAYS[0])["mean"] == timedelta(days=4)
    assert describe(pl.Series([time(9), time(10)]))["mean"] == timedelta(hours=9.5)
    assert describe([date.min, date.max])["min"] == datetime.min
    assert "20000-01-01" in repr(describe(np.array(["20000-01-01"], "M8[D]")))
    assert "00:00:00.250000" in repr(describe(np.array([0, 500], "M8[ms]")))
    assert describe(FRAME.day[1:2]).values.tolist() == [[0, 1, *[None] * 7]]
    assert describe(pl.Series([None], dtype=pl.String))["unique"] == 0


def test_bad_input():
    assert describe(FRAME, nan_policy="propagate")["top"].dropna().to_dict() == {"size": "L"}
    with pytest.raises(ValueError, match="NaN at row 0, column 1"):
        describe(FRAME, nan_policy="raise")
    with pytest.raises(ValueError, match="is empty"):
        describe(FRAME[:0])
    with pytest.raises(ValueError, match="column 'tags'"):
        describe(FRAME.assign(tags=[[1]] * 4))


@given(st.lists(st.none() | st.text(max_size=2), min_size=1).filter(any), st.text())
def test_any_text_is_counted_and_stays_on_its_row(cells, name):
    counts = Counter(cell for cell in cells if cell is not None)
    for description in map(describe, [pd.DataFrame({name: cells}), pl.DataFrame({name: cells})]):
        count, missing, *_, unique, top, freq = description.values[0]
        assert (count, missing, unique) == (counts.total(), cells.count(None), len(counts))
        assert counts[top] == freq == max(counts.values())
        assert len(set(map(len, lines := repr(description).splitlines()))) == len(lines) - 1 == 1


def test_a_name_with_a_line_break_takes_one_row():
    head, row = repr(describe(pd.DataFrame({"Price\n(EUR)": [1, 2]}))).splitlines()
    assert row.startswith(r"Price\n(EUR)")
    assert len(row) == len(head)


def test_text_stays_text_in_html():
    html = describe(pd.DataFrame({"<i>": ["<b>$1 & $2</b>"]}))._repr_html_()
    assert "<th>&lt;i&gt;</th>" in html
    assert "<td>&lt;b&gt;$1 &amp; $2&lt;/b&gt;</td>" in html
    assert "mathjax_ignore" in html
