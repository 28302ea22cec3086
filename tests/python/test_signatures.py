import json

import pytest
from signatures import SNAPSHOT, breaks, broken_promises, current


def test_no_released_name_or_argument_has_gone():
    assert broken_promises() == {}


def test_the_snapshot_has_every_name_and_argument():
    assert json.loads(SNAPSHOT.read_text()) == current(), "run tests/python/signatures.py"


@pytest.mark.parametrize(
    ("new", "fault"),
    [
        ("X a=1 * b=2", None),
        ("X a=1 c=3 * d=4 b=2", None),
        ("X=None a=1 b=2", None),
        ("X a=1", "b=2 is gone or has another default"),
        ("X a=5 * b=2", "a=1 is gone or has another default"),
        ("X * a=1 b=2", "its arguments have moved"),
        ("X c=3 a=1 * b=2", "its arguments have moved"),
        ("X a=1 * b=2 c", "c is new and has no default"),
    ],
)
def test_what_counts_as_a_break(new, fault):
    assert breaks(["X", "a=1", "*", "b=2"], new.split()) == fault
