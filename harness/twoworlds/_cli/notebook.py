import os
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from twoworlds._document import PACKAGE
from twoworlds._errors import InputError
from twoworlds._output import write_whole
from twoworlds._terminal import say

_NOTEBOOKS = PACKAGE / "notebooks"


def notebook(
    folder: Annotated[Path, typer.Argument(metavar="DIR")] = Path("twoworlds-notebooks"),
    port: Annotated[int, typer.Option(min=1, max=65535, help="Or the next free one.")] = 8888,
    browser: Annotated[bool, typer.Option(help="Open a browser.")] = True,
    allow_root: Annotated[bool, typer.Option("--allow-root", help="As in a container.")] = False,
) -> None:
    """Copy the labs and the other notebooks to DIR, and open JupyterLab on them."""
    if find_spec("jupyterlab") is None:
        raise InputError("this needs JupyterLab: install twoworlds with its extra, [notebook]")
    for original in _NOTEBOOKS.rglob("*.ipynb"):
        copy = folder / original.relative_to(_NOTEBOOKS)
        if not os.path.lexists(copy):
            write_whole(copy, original.read_bytes())
    say(f"your copies are in {folder}; start with labs/1-first-smc.ipynb")
    options = [
        "--ip=127.0.0.1",
        f"--port={port}",
        f"--ServerApp.root_dir={folder.absolute()}",
        "--LabApp.extension_manager=readonly",
        *["--no-browser"] * (not browser),
        *["--allow-root"] * allow_root,
    ]
    os.execv(sys.executable, [sys.executable, "-m", "jupyterlab", *options])
