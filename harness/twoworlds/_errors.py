import difflib
from collections.abc import Iterable


class InputError(Exception):
    """Something that the user supplied is wrong. The message says where, and why."""


def suggest(name: str, known: Iterable[str]) -> str:
    """The end of a sentence that has just called `name` unknown."""
    names = sorted(known)
    close = difflib.get_close_matches(name, names, n=1)
    return f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(names)}"
