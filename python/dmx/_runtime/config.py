"""How calls may use the machine: threads, memory, time and progress bars."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal, NamedTuple, TypedDict, Unpack

from dmx import _core
from dmx._runtime import threadpool
from dmx._runtime.progress import AutomaticBar, Bar
from dmx._types import Context
from dmx._validation.arguments import ArgumentError, integer, number, refuse


class Settings(TypedDict, total=False):
    threads: int | None
    progress: bool | Literal["auto"] | None
    time_limit: float | None
    memory_limit: float | None


class _State(NamedTuple):
    settings: dict[str, Any]
    context: Context


def _checked(settings: dict[str, Any]) -> _State:
    if unknown := settings.keys() - Settings.__annotations__.keys():
        known = ", ".join(Settings.__annotations__)
        raise TypeError(f"dmx has no setting {min(unknown)!r}: its settings are {known}")
    settings = {name: value for name, value in settings.items() if value is not None}
    for name in settings.keys() - {"progress"}:
        read = integer if name == "threads" else number
        if not read(name, settings[name]) > 0:
            refuse(name, settings[name], "positive")
    progress = settings.get("progress", "auto")
    if not isinstance(progress, bool) and progress != "auto":
        refuse("progress", progress, "True, False or 'auto'")
    return _State(
        settings,
        (
            int(min(settings.get("threads", 0), 2**16)),
            math.ceil(min(settings.get("memory_limit", 0), 2**62)),
            float(settings.get("time_limit", math.inf)),
            {"auto": AutomaticBar, True: Bar, False: None}[progress],
        ),
    )


def _from_environment() -> dict[str, Any]:
    switches = {"auto": "auto", "1": True, "true": True, "0": False, "false": False}
    readers: dict[str, tuple[Callable[[str], object], str]] = {
        "threads": (int, "a positive integer"),
        "progress": (lambda text: switches[text.lower()], "auto, 1 or 0"),
        "time_limit": (float, "a positive number of seconds"),
        "memory_limit": (float, "a positive number of bytes, such as 4e9"),
    }
    settings: dict[str, Any] = {}
    for name, (read, rule) in readers.items():
        variable = f"DMX_{name.upper()}"
        if text := os.environ.get(variable):
            try:
                settings |= _checked({name: read(text)}).settings
            except (KeyError, ValueError):
                raise ArgumentError(f"{variable} is {text!r}, but must be {rule}") from None
    return settings


_defaults = _from_environment()
_process = _checked(_defaults)
_block: ContextVar[_State | None] = ContextVar("dmx_config", default=None)
# Bytes that the running call holds in copies of its input, or None outside of such a call.
_copied: ContextVar[int | None] = ContextVar("dmx_copied", default=None)


def _changed(changes: Settings) -> _State:
    restored = {name: _defaults.get(name) for name, value in changes.items() if value is None}
    return _checked({**(_block.get() or _process).settings, **changes, **restored})


def context() -> Context:
    """Return the current settings as the core takes them."""
    settings = (_block.get() or _process).context
    if not threadpool.limit and not _copied.get():
        return settings
    threads, memory, seconds, reporter = settings
    if threadpool.limit:
        threads = min(threads or _core.default_threads(), threadpool.limit)
    if copied := _copied.get():
        memory = max((memory or _core.default_memory_limit()) - copied, 1)
    return threads, memory, seconds, reporter


def memory_limit() -> int:
    return context()[1] or _core.default_memory_limit()


def get_config() -> Settings:
    """Return the settings in force, with the defaults worked out. See `set_config`."""
    settings = (_block.get() or _process).settings
    return {
        "threads": context()[0] or _core.default_threads(),
        "progress": settings.get("progress", "auto"),
        "time_limit": settings.get("time_limit"),
        "memory_limit": memory_limit(),
    }


def set_config(**settings: Unpack[Settings]) -> None:
    """Change settings for the whole process, or until the end of an enclosing `config_context`.

    A setting that is left out stays as it is, and None restores its default. The variables
    ``DMX_THREADS``, ``DMX_PROGRESS``, ``DMX_TIME_LIMIT`` and ``DMX_MEMORY_LIMIT`` give the
    defaults, and reach worker processes too.

    Parameters
    ----------
    threads : int
        By default the usable cores, capped by ``OMP_NUM_THREADS``. A limit of threadpoolctl caps
        any count. Results do not depend on it.
    progress : bool or "auto"
        Whether to show a bar once a call has taken two seconds. The default, "auto", does so on a
        terminal or in a notebook.
    time_limit : float
        Seconds after which an iterative fit or a search stops with a warning and the best model
        that it has. By default there is none.
    memory_limit : float
        A call that needs more bytes raises `MemoryError` at once. By default three quarters of the
        memory of the machine or container.
    """
    global _process
    if _block.get() is None:
        _process = _changed(settings)
    else:
        _block.set(_changed(settings))


@contextmanager
def config_context(**settings: Unpack[Settings]) -> Iterator[None]:
    """Change the settings of `set_config` within a ``with`` block, for this thread or task only.

    Examples
    --------
    >>> import dmx
    >>> with dmx.config_context(threads=1):
    ...     dmx.get_config()["threads"]
    1
    """
    token = _block.set(_changed(settings))
    try:
        yield
    finally:
        _block.reset(token)


@contextmanager
def counting_copies() -> Iterator[None]:
    """Within a call, take what is `set_aside` off the memory limit."""
    before = _copied.get() or 0
    token = _copied.set(before)
    try:
        yield
    except MemoryError as error:
        if copied := (_copied.get() or 0) - before:
            error.args = (
                f"{error}. That is what is left beside {_megabytes(copied)} for a copy of the "
                "input as floats: an array of float32 or float64 is read in place",
            )
        raise
    finally:
        _copied.reset(token)


def set_aside(size: int) -> None:
    if (copied := _copied.get()) is not None:
        _copied.set(copied + size)


def _megabytes(size: float) -> str:
    return f"{size / 1e6:{',.0f' if size >= 1e7 else '.2g'}} MB"


def require_memory(size: float, work: str, remedy: str) -> None:
    """Refuse work in Python that needs more bytes than `memory_limit`, as the core does its own."""
    if size > (limit := memory_limit()):
        raise MemoryError(
            f"{work} needs {_megabytes(size)}, but memory_limit is {_megabytes(limit)}: "
            f"{remedy}, or raise the limit"
        )
