"""Fills the package's `prebuilt` folder, while the wheel is built."""

import contextlib
import io
import json
import os
import tempfile
from pathlib import Path
from typing import Any

from twoworlds import _toolchain, build, load_system
from twoworlds._document import PACKAGE

_LABS = "[1-4]-*.ipynb"
# Not urtz-secure-boot, whose keys are each user's own.
_SYSTEMS = (
    *("tzm-native", "tzm-single", "tzm-multi", "tzm-amp", "rtzvisor"),
    *("urtz-native", "urtz-one-guest", "urtz-two-guests", "urtz-shared-uart"),
)


def _run(notebook: Path) -> None:
    """A lab's cells make its C, so only running them tells what it compiles."""
    variables: dict[str, Any] = {}
    with contextlib.redirect_stdout(io.StringIO()):
        for cell in json.loads(notebook.read_bytes())["cells"]:
            if cell["cell_type"] == "code":
                exec("".join(cell["source"]), variables)


def main() -> None:
    _toolchain.prebuilding = True
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(TWOWORLDS_CACHE=scratch, MPLCONFIGDIR=scratch)
        for system in _SYSTEMS:
            build(load_system(system))
        for notebook in (PACKAGE / "notebooks" / "labs").glob(_LABS):
            _run(notebook)


if __name__ == "__main__":
    main()
