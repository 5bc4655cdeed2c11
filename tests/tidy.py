#!/usr/bin/env python3
"""Runs clang-tidy on our C and C++, with the commands of a CMake build folder.

SystemC's headers take far longer than our code, so each folder is checked as one unit.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).parents[1].resolve()


def flags_of(entry):
    """Those that Clang needs."""
    kept, words = [], iter(shlex.split(entry["command"]))
    for word in words:
        if word in ("-isystem", "-include"):
            kept += [word, next(words)]
        elif word.startswith(("-I", "-D", "-std")):
            kept.append(word)
    return kept


def units(build):
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"]).resolve()
        if "Unity" in source.parts:
            included = re.findall(r'#include "(.*)"', source.read_text())
            yield flags_of(entry), [Path(name) for name in included]
        elif source.is_relative_to(ROOT / "vp"):
            yield flags_of(entry), [source]


def check(unit):
    flags, sources = unit
    with tempfile.NamedTemporaryFile("w", suffix=sources[0].suffix) as whole:
        whole.writelines(
            f'#include "{source}" // NOLINT(bugprone-suspicious-include)\n' for source in sources
        )
        whole.flush()
        command = [
            "clang-tidy",
            "--quiet",
            f"--config-file={ROOT / '.clang-tidy'}",
            whole.name,
            "--",
            *flags,
        ]
        result = subprocess.run(command, capture_output=True, text=True)
    print(result.stdout, result.stderr if result.returncode else "", sep="", end="")
    return result.returncode


with ThreadPoolExecutor(os.cpu_count()) as pool:
    sys.exit(any(list(pool.map(check, units(Path(sys.argv[1]))))))
