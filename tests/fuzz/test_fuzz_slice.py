"""The same few short cases of each campaign, on the ordinary build."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

# For each: how many cases, and something that they must reach.
SLICES = {
    "boot": (16, "started: "),
    "gdb": (6, "reply: OK"),
    "files": (6, "board: played"),
    "images": (16, "elf: examined"),
    "code": (8, "instructions, CPU1, non-secure"),
    "registers": (8, "played to the end"),
}


@pytest.mark.parametrize("campaign", SLICES)
def test_a_slice_of_the_campaign_finds_nothing(campaign):
    cases, depth = SLICES[campaign]
    paths = [str(Path(__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
    done = subprocess.run(
        [sys.executable, "-m", "fuzz", campaign, "--quick", "--seed=0", f"--cases={cases}"],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(paths)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    summary = json.loads(done.stdout)
    assert summary["cases"] == cases
    assert any(depth in name and count for name, count in summary["reached"].items())
