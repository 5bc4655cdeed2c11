"""The command line: one module for each group of commands."""

import sys

import typer

import twoworlds
from twoworlds import InputError, MeasurementError
from twoworlds._cli import bench, experiments, explore, notebook, run, sweep, systems
from twoworlds._terminal import say

app = typer.Typer(
    help=twoworlds.__doc__,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

app.command()(systems.new)
app.command()(run.run)
app.command()(systems.check)
app.command()(systems.build)
app.command()(systems.header)
app.command()(sweep.sweep)
app.command()(explore.explore)
app.command()(experiments.reproduce)
app.command()(experiments.calibrate)
app.command()(notebook.notebook)
app.command()(bench.bench)


def main() -> None:
    try:
        app(prog_name="twoworlds")
    except MeasurementError as error:
        say(str(error))
        sys.exit(1)
    except InputError as error:
        say(str(error))
        sys.exit(2)
    except OSError as error:
        say(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        sys.exit(2)
