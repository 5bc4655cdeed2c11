"""Installations made once for all these tests. Each takes minutes, or seconds with ccache:

CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=/tmp
"""

import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from installing import CHECKOUT, Installation, run


@pytest.fixture(scope="session")
def place():
    """Outside the checkout, with spaces in its path, and open to any user."""
    with tempfile.TemporaryDirectory(prefix="two worlds ") as folder:
        Path(folder).chmod(0o1777)
        yield Path(folder)


@pytest.fixture(scope="session")
def source(place):
    """The working tree, as a repository of its own."""
    copy = place / "the source"
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=CHECKOUT, text=True).split("\0"):
        if (CHECKOUT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, copy / name)
    git = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in (["init"], ["add", "."], ["commit", "--message", "Test"]):
        run(*git, *command)
    return copy


@pytest.fixture(scope="session")
def from_wheel(place, source):
    """Built by one user, and installed by another."""
    builder = place / "the builder"
    run(Installation.PYTHON, "-m", "venv", builder)
    options = ["--no-deps", "--config-settings", "build-dir=build/cmake"]
    run(builder / "bin/python", "-m", "pip", "wheel", *options, "--wheel-dir", place, source)
    shutil.rmtree(source / "build")
    (wheel,) = place.glob("*.whl")
    return Installation(place / "from a wheel", wheel)


@pytest.fixture(scope="session")
def from_git(place, source, from_wheel):
    """Its user may have no cargo, and so brings FreeRTOS."""
    (kernel,) = from_wheel.prefix.glob("lib/python*/site-packages/twoworlds/freertos")
    home = place / "from git"
    run("git", "clone", "--bare", source, home / "the source.git")
    url = f"git+{(home / 'the source.git').as_uri()}"
    options = ["--config-settings", "build-dir=build/cmake"]
    return Installation(home, url, *options, FREERTOS_KERNEL_PATH=kernel)
