"""A result folder."""

import platform
from pathlib import Path

from twoworlds._document import PACKAGE
from twoworlds._output import write_results
from twoworlds._prebuilt import hash_of_tree
from twoworlds._report_page import render
from twoworlds._reproduce import Results
from twoworlds._toolchain import AARCH32, AARCH64, compiler_version


def save_results(results: Results, folder: Path) -> None:
    figures = {name: result._repr_png_() for name, result in results.experiments.items()}
    files = {"results.csv": results.rows.to_csv(index=False, float_format="%.10g").encode()}
    for name, result in results.experiments.items():
        files[f"samples/{name}.csv"] = result.samples.to_csv(index=False).encode()
        files[f"figures/{name}.png"] = figures[name]
    files["report.html"] = render(results, figures).encode()
    write_results(folder, "reproduce", files, **_facts(results))


def _facts(results: Results) -> dict[str, object]:
    compilers = {"compiler": AARCH32}
    if "juno" in results.boards:
        compilers["aarch64_compiler"] = AARCH64
    return {
        "python": platform.python_version(),
        **{name: compiler_version(gcc) for name, gcc in compilers.items()},
        "quick": results.quick,
        "seed": results.seed,
        "sources": {
            name: hash_of_tree(PACKAGE / name) for name in ("firmware", "freertos", "systems")
        },
        "boards": {kind: board.parameters() for kind, board in results.boards.items()},
    }
