"""A table of results, for a terminal, a notebook or pandas."""

from collections.abc import Sequence
from html import escape
from importlib import import_module
from typing import Any, Self


def one_line(name: object) -> str:
    """Spell out the line breaks and other control characters in a user's text."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in str(name))


class Report(str):
    """Text that is a table, with notes under it. It shows as a table in a notebook."""

    _columns: dict[str, Sequence[Any]]
    _notes: Sequence[str]

    @classmethod
    def of(cls, columns: dict[str, Sequence[Any]], notes: Sequence[str] = ()) -> Self:
        """Lay out columns that have these titles. Text goes to the left, and numbers right."""
        laid_out = []
        for title, values in columns.items():
            cells = [title, *map(_cell, values)]
            align = str.ljust if any(isinstance(each, str) for each in values) else str.rjust
            width = max(map(len, cells))
            laid_out.append([align(cell, width) for cell in cells])
        lines = ["  ".join(cells).rstrip() for cells in zip(*laid_out, strict=True)]
        report = cls("\n".join([*lines, *map(one_line, notes)]))
        report._columns, report._notes = columns, notes
        return report

    def to_pandas(self) -> Any:
        """Return the table as a frame, with its first column as the index."""
        return import_module("pandas").DataFrame(self._columns).set_index(next(iter(self._columns)))

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        head = "".join(f"<th>{escape(title)}</th>" for title in self._columns)
        body = "".join(
            f"<tr>{''.join(f'<td>{escape(_cell(value))}</td>' for value in row)}</tr>"
            for row in zip(*self._columns.values(), strict=True)
        )
        notes = "".join(f"<p>{escape(note)}</p>" for note in self._notes)
        # The classes keep a notebook from reading "$" as the start of a formula.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{notes}</div>"
        )


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3g}" if value == value else ""
    return "" if value is None else one_line(value)
