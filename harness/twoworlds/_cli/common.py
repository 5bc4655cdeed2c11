"""The options and the output that commands share."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TaskID
from rich.table import Table

from twoworlds import InputError, System, load_board, load_system
from twoworlds._document import Settings, parse_setting
from twoworlds._terminal import say

SystemName = Annotated[
    str, typer.Argument(metavar="SYSTEM", help="A system file, or a stock system such as tzm-amp.")
]
BoardName = Annotated[
    str | None,
    typer.Option("--board", metavar="BOARD", help="musca-a, zynq7000, juno, or a board file."),
]
Set = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="PATH=VALUE", help="Change a key of the board or system."),
]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to.")]
Quick = Annotated[bool, typer.Option("--quick", help="Use shorter windows.")]


Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Simulate on this Dask scheduler's workers.")
]


def settings_of(assignments: list[str] | None) -> Settings:
    return dict(parse_setting(text) for text in assignments or [])


def system_of(name: str, board: str | None, assignments: list[str] | None) -> System:
    return load_system(name, settings_of(assignments), load_board(board) if board else None)


def print_table(headings: list[str], rows: list[list[str]]) -> None:
    table = Table(*headings, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    Console(markup=False, width=200).print(table)


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int], None]]:
    """Gives a function that takes a bar's name, its points done and its points in all."""
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn())
    # Without a refreshing thread, since the workers are forked.
    with Progress(*columns, console=Console(stderr=True), auto_refresh=False) as progress:
        tasks: dict[str, TaskID] = {}

        def show(name: str, done: int, total: int) -> None:
            if name not in tasks:
                tasks[name] = progress.add_task(name)
            progress.update(tasks[name], completed=done, total=total, refresh=True)

        yield show


@contextmanager
def executor_at(scheduler: str | None) -> Iterator[Executor | None]:
    """None stands for this computer's cores."""
    if scheduler is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'twoworlds[dask]'") from None
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"--scheduler {scheduler}: {error}") from None
    with client:
        if not client.nthreads():
            say(f"{scheduler} has no workers yet; waiting for some")
        yield client.get_executor(pure=False)
