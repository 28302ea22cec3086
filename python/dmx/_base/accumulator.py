"""What the objects that take a stream of batches share: a lock, column names and pickling."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock
from typing import Any, ClassVar, Self

from numpy.typing import NDArray

from dmx import _core
from dmx._base.record import Record, require_known
from dmx._validation.columns import Columns
from dmx._validation.layout import Layout

_PICKLE_FORMAT = 1


class Accumulator:
    """Its state is a compiled object, whose record a pickle holds."""

    _record_kind: ClassVar[str]
    _state: Any

    def __init__(self, **parameters: object) -> None:
        self._parameters = parameters
        self._layout: Layout | None = None
        self._lock = RLock()

    @classmethod
    def _of(cls, record: Record) -> Self:
        """Go on from a stream that C++ saved, whose record holds all that is known of it."""
        state = _core.kinds[cls._record_kind].of(record)
        stream = cls(**cls._parameters_in(record.arrays))
        stream._state = state
        return stream

    @staticmethod
    def _parameters_in(arrays: dict[str, NDArray[Any]]) -> dict[str, Any]:
        raise NotImplementedError

    @contextmanager
    def _taking(self, layout: Layout | None) -> Iterator[None]:
        """Hold the lock while a batch comes in, and note its columns unless it is refused."""
        with self._lock:
            after = self._layout.followed_by(layout) if self._layout and layout else layout
            yield
            self._layout = after or self._layout

    @staticmethod
    def _layout_of(batch: Columns) -> Layout | None:
        return batch.layout if len(batch.table) else None

    def __repr__(self) -> str:
        defaults = type(self).__init__.__kwdefaults__ or {}
        changed = {k: v for k, v in self._parameters.items() if v != defaults.get(k)}
        return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in changed.items())})"

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            return {
                "format": _PICKLE_FORMAT,
                "parameters": self._parameters,
                "layout": self._layout and self._layout.parts(),
                "record": self._state.record(),
            }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["format"] > _PICKLE_FORMAT:
            raise ValueError(f"a newer release pickled this {type(self).__name__}: upgrade dmx")
        Record(*state["record"]).check_version()
        require_known(type(self), state["parameters"])
        type(self).__init__(self, **state["parameters"])
        self._layout = state["layout"] and Layout(*state["layout"])
        self._state = _core.kinds[self._record_kind].of(state["record"])
