"""Whether the ranking rests on parameters of the board that nobody has measured."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import combinations

import pandas as pd

from twoworlds._board import Board
from twoworlds._document import Settings
from twoworlds._errors import InputError
from twoworlds._explore.trial import Bench, Trial

_NOTICEABLE = 0.001
_GAPS = (_NOTICEABLE, 0.005, 0.02, 0.05)  # between the layouts that are tried
_TIMED = ("pipeline", "cores", "tlb", "l1", "l2", "bridge", "ports", "memories", "buses")
_NOT_TIMES = ("block", "row", "words_at_once")
_COLUMNS = ["change", "best_holds", "swapped"]
_DOUBLING = ("ways", "line")  # of a Musca-A's caches
_EASED = {"held_across_bridge": False, "arbitration": "fixed-priority"}


def changes(board: Board) -> Iterator[tuple[str, Settings]]:
    """Each fitted parameter at its bounds, and each table's assumed ones up and down together."""
    parameters = board.parameters()
    for path, bounds in board._file.fitted.items():
        yield from ((f"{path} = {b}", {path: b}) for b in bounds if b != parameters.get(path))
    for table in _TIMED:
        assumed = {
            path: value
            for path, value in parameters.items()
            if path.startswith(f"{table}.") and board.provenance(path) == "assumed"
        }
        for word, sign in (("raised", 1), ("lowered", -1)):
            settings: dict[str, object] = {}
            for path, value in assumed.items():
                if (other := _nudged(path, value, sign)) not in (None, value):
                    with suppress(InputError):  # out of its range
                        board.with_settings(settings | {path: other})
                        settings[path] = other
            if settings:
                yield f"assumed {table} {word}", settings


def _nudged(path: str, value: int | str, sign: int) -> object:
    key = path.rpartition(".")[2]
    if key in _EASED:
        return _EASED[key] if sign < 0 else None
    if isinstance(value, str) or key in _NOT_TIMES:
        return None
    if path.startswith("cores.") and key in _DOUBLING:
        return int(value * 2.0**sign)
    return value + sign * max(1, value // 4)


def probe(
    bench: Bench, ranked: list[Trial], on_progress: Callable[[int, int], None]
) -> pd.DataFrame:
    """Runs some layouts again on each changed board, each in the company that was its worst."""
    if len(_contenders(ranked)) < 2:
        return pd.DataFrame(columns=_COLUMNS)
    before = {rank: bench.goal.throughput(ranked[rank - 1].worst) for rank in _contenders(ranked)}
    boards = dict(changes(bench.space.system.board))
    systems = {}
    for name, settings in boards.items():
        with suppress(InputError):  # the firmware does not suit that board
            systems[name] = [ranked[n - 1].worst.system.with_settings(settings) for n in before]
    runs = iter(bench.run([system for some in systems.values() for system in some], on_progress))
    rows = []
    for name in systems:
        again = {rank: next(runs) for rank in before}  # one that fails there counts as stopped
        after = {n: 0 if r.evaluation.error else bench.goal.throughput(r) for n, r in again.items()}
        swapped = [
            (high, low)
            for high, low in combinations(before, 2)
            if after[low] > after[high] * (1 + _NOTICEABLE)
        ]
        rows.append(
            {
                "change": name,
                "best_holds": all(high != 1 for high, _ in swapped),
                "swapped": ", ".join(f"{low} beats {high}" for high, low in swapped),
                **{f"rank_{rank}": throughput for rank, throughput in after.items()},
                "settings": ", ".join(f"{path}={value}" for path, value in boards[name].items()),
            }
        )
    return pd.DataFrame(rows, columns=None if rows else _COLUMNS)


def _contenders(ranked: list[Trial]) -> list[int]:
    """The best, and the next ones that are each clearly slower. Near twins would never swap."""
    speeds = {rank: trial.goal.throughput(trial.worst) for rank, trial in enumerate(ranked, 1)}
    ranks = [1]
    for gap in _GAPS:
        last = ranks[-1]
        ranks += [n for n in speeds if n > last and speeds[n] < speeds[last] * (1 - gap)][:1]
    return ranks


def verdict(table: pd.DataFrame) -> str:
    if table.empty:
        return "The ranking was not tried on changed boards."
    ranks = ", ".join(c.removeprefix("rank_") for c in table.columns if c.startswith("rank_"))
    tried = f"{len(table)} plausible changes in the board's assumed and fitted parameters"
    upset, shuffled = table[~table["best_holds"]], table[table["swapped"] != ""]
    if not upset.empty:
        return (
            f"The ranking does not survive: of {tried}, these put another of layouts {ranks} "
            f"first: {'; '.join(upset['change'])}."
        )
    if not shuffled.empty:
        return (
            f"The best of layouts {ranks} stays first under all {tried}. "
            f"The order of the others changes under {len(shuffled)} of them."
        )
    return f"The order of layouts {ranks} survives all {tried}."
