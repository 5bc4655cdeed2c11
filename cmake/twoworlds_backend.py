"""scikit-build-core, with the package's dependencies at hand: it runs to prebuild its firmware."""

import tomllib
from pathlib import Path

from scikit_build_core import build
from scikit_build_core.build import *  # noqa: F403


def get_requires_for_build_wheel(
    config_settings: dict[str, str | list[str]] | None = None,
) -> list[str]:
    project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
    return [*build.get_requires_for_build_wheel(config_settings), *project["dependencies"]]


get_requires_for_build_editable = get_requires_for_build_wheel
