"""HTML for Jupyter. Names come from users' files, so every text is escaped here."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_CELL = '<td style="text-align: left; font-family: monospace; white-space: pre-wrap">'
_LONGEST_FRAME = 12


def table(caption: str, rows: Iterable[Iterable[object]]) -> str:
    cells = ("".join(f"{_CELL}{escape(str(cell))}</td>" for cell in row) for row in rows)
    body = "".join(f"<tr>{row}</tr>" for row in cells)
    return f"<div>{_heading(caption)}<table>{body}</table></div>"


def frames(named: Mapping[str, "pd.DataFrame"], longest: int | None = _LONGEST_FRAME) -> str:
    return "".join(
        f"<div>{_heading(name)}{frame.to_html(index=False, max_rows=longest)}</div>"
        for name, frame in named.items()
    )


def frames_as_text(named: Mapping[str, "pd.DataFrame"]) -> str:
    return "\n\n".join(
        f"{name}\n{'(none)' if frame.empty else frame.head(_LONGEST_FRAME).to_string(index=False)}"
        + ("\n..." if len(frame) > _LONGEST_FRAME else "")
        for name, frame in named.items()
    )


class Tables:
    """A base for a dataclass of pandas tables, which then shows each under its name."""

    def __repr__(self) -> str:
        return frames_as_text(vars(self))

    def _repr_html_(self) -> str:
        return frames(vars(self))


def _heading(text: str) -> str:
    return f"<p><b>{escape(text)}</b></p>"
