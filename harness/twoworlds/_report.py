"""A result folder."""

import hashlib
import json
import platform
from importlib import metadata
from pathlib import Path

from twoworlds._document import PACKAGE
from twoworlds._output import write_whole
from twoworlds._report_page import render
from twoworlds._reproduce import Results
from twoworlds._toolchain import compiler_version

_FORMAT = 1


def write_results(results: Results, folder: Path) -> None:
    figures = {name: result._repr_png_() for name, result in results.experiments.items()}
    files = {"results.csv": results.rows.to_csv(index=False, float_format="%.10g").encode()}
    for name, result in results.experiments.items():
        files[f"samples/{name}.csv"] = result.samples.to_csv(index=False).encode()
        files[f"figures/{name}.png"] = figures[name]
    files["report.html"] = render(results, figures).encode()
    files["manifest.json"] = json.dumps(_manifest(results, files), indent=2).encode()
    for name, content in files.items():
        write_whole(folder / name, content)


def _hash_of_tree(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        digest.update(path.relative_to(folder).as_posix().encode() + path.read_bytes())
    return digest.hexdigest()


def _manifest(results: Results, files: dict[str, bytes]) -> dict[str, object]:
    return {
        "format": _FORMAT,
        "twoworlds": metadata.version("twoworlds"),
        "python": platform.python_version(),
        "compiler": compiler_version(),
        "quick": results.quick,
        "seed": results.seed,
        "sources": {
            name: _hash_of_tree(PACKAGE / name) for name in ("firmware", "freertos", "systems")
        },
        "files": {name: hashlib.sha256(content).hexdigest() for name, content in files.items()},
        "boards": {kind: board.parameters() for kind, board in results.boards.items()},
    }
