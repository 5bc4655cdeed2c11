"""A board's parameters for a C++ program, which then needs no Python to run."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from twoworlds._errors import InputError
from twoworlds._output import write_whole

_FORMAT = 1


def write_header(parameters: Mapping[str, int | str], path: Path) -> None:
    if not re.fullmatch(r"[A-Za-z]\w*", path.stem, re.ASCII):
        raise InputError(f"{path}: its name is also the variable's, so it must be an identifier")
    rows = "".join(
        f"    {{{json.dumps(name)}, 0, {json.dumps(value)}}},\n"
        if isinstance(value, str)
        else f"    {{{json.dumps(name)}, {value}U, nullptr}},\n"
        for name, value in parameters.items()
    )
    text = f"""\
// Written by `twoworlds header`. Change the board file instead: these values are not checked again.
#pragma once

#include <twoworlds/virtual_board.h>

static_assert(twoworlds::BoardParameter::kFormat == {_FORMAT}, "run `twoworlds header` again");

inline const std::vector<twoworlds::BoardParameter> {path.stem}{{
{rows}}};
"""
    write_whole(path, text.encode())
