"""TOML files that users write, with errors that point into them."""

import bisect
import copy
import os
import re
import stat
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError

from twoworlds._errors import InputError, suggest
from twoworlds._limits import LARGEST_TEXT, check_size

PACKAGE = Path(__file__).parent
FORMAT = 1
_NOT_TOML = (ValueError, RecursionError)  # also a number too long, or arrays too deep
_LONGEST_VALUE = 50  # lines, beyond which an error's line is only approximate

Settings = Mapping[str, object]
Problems = Iterator[tuple[str, str]]  # a dotted place, and a cause
NAME = r"^[a-z][a-z0-9_]{0,31}$"
Name = Annotated[str, StringConstraints(pattern=NAME)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


Schema = TypeVar("Schema", bound=Table)


def parse_setting(text: str) -> tuple[str, object]:
    """PATH=VALUE from a command line. A value that is not TOML is a string."""
    path, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--set {text}: expected PATH=VALUE")
    try:
        return path.strip(), tomllib.loads(f"value = {value}")["value"]
    except _NOT_TOML:
        return path.strip(), value.strip()


def stock(kind: str) -> dict[str, Path]:
    return {path.stem: path for path in (PACKAGE / f"{kind}s").glob("*.toml")}


# Unlike Path's methods, these answer for any name, however long or odd.
exists, is_file, is_folder = os.path.exists, os.path.isfile, os.path.isdir


def read_file(path: Path, limit: int = LARGEST_TEXT) -> bytes:
    try:
        status = path.stat()
        if not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
            raise InputError(f"{path}: it is a pipe or a device, which may never end; give a file")
        check_size(path, status.st_size, limit)
        with path.open("rb") as file:
            return file.read(status.st_size)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except ValueError:
        raise InputError(f"{str(path)!r}: no file can have this name") from None


@dataclass(frozen=True)
class Document:
    path: Path
    text: str = field(repr=False)
    settings: Settings = field(default_factory=dict)

    @classmethod
    def open(cls, name: str | Path, kind: str, relative_to: Path = Path()) -> Self:
        """A stock board or system by its name, or a file."""
        path = stock(kind).get(str(name), relative_to / name)
        if not exists(path) and not path.suffix:
            raise InputError(
                f"{name}: no such file or stock {kind}; {suggest(str(name), stock(kind))}"
            )
        raw = read_file(path)
        try:
            utf16 = raw.startswith((b"\xff\xfe", b"\xfe\xff"))
            return cls(path.absolute(), raw.decode("utf-16" if utf16 else "utf-8-sig"))
        except UnicodeDecodeError as error:
            line = raw[: error.start].count(b"\n") + 1
            raise InputError(f"{path}:{line}: not a {kind} file: it is not UTF-8 text") from None

    def with_settings(self, settings: Settings) -> Self:
        """The new ones come last, so that a table replaces what was set inside it before."""
        kept = {path: value for path, value in self.settings.items() if path not in settings}
        return replace(self, settings={**kept, **settings})

    def choose(self, key: str, schemas: Mapping[str, type[Schema]]) -> type[Schema]:
        """The schema that one key of the file names."""
        name = self.values().get(key)
        if name is None:
            raise self.error(key, "this key is required")
        if not isinstance(name, str) or name not in schemas:
            raise self.error(key, f"unknown {key} {name!r}; {suggest(str(name), schemas)}")
        return schemas[name]

    def validate(self, schema: type[Schema]) -> Schema:
        try:
            return schema.model_validate(self.values())
        except ValidationError as failure:
            # A misspelt key also makes the right one missing; the first is the news.
            problems = sorted(failure.errors(), key=lambda e: e["type"] != "extra_forbidden")
            first = problems[0]
            place = ".".join(str(part) for part in first["loc"] if part != "[key]")
            cause = first["msg"].removeprefix("Value error, ")
            if first["type"] == "extra_forbidden":
                keys = _keys_at(schema, [str(part) for part in first["loc"][:-1]])
                cause = f"unknown key; {suggest(str(first['loc'][-1]), keys)}"
            elif first["type"] == "missing":
                cause = "this key is required"
            elif first["type"] != "value_error":
                cause = f"{cause[0].lower()}{cause[1:]}, not {first['input']!r}"
            raise self.error(place, cause) from None

    def refuse(self, problems: Problems) -> None:
        for place, cause in problems:
            raise self.error(place, cause)

    def error(self, place: str, cause: str) -> InputError:
        for path in self.settings:
            if f"{path}.".startswith(f"{place}.") or place.startswith(f"{path}."):
                return InputError(
                    f"{self.path}: {place} (with {path}={self.settings[path]}): {cause}"
                )
        return InputError(f"{self.path}:{self._line_of(place)}: {place}: {cause}")

    def edited_text(self) -> str:
        """The file with its settings written into it, and its comments kept."""
        import tomlkit

        tables = tomlkit.parse(self.text)
        self.apply_settings(tables)
        return tomlkit.dumps(tables)

    def apply_settings(self, values: dict[str, Any]) -> None:
        """To this file's parsed tables, in place."""
        for path, value in self.settings.items():
            *tables, key = path.split(".")
            if tables == ["hypervisor"] and isinstance(values.get("hypervisor"), str):
                values["hypervisor"] = {"kind": str(values["hypervisor"])}  # which it is short for
            table = values
            for name in tables:
                table = table.setdefault(name, {})
                if not isinstance(table, dict):
                    raise self.error(path, f"{name} is not a table")
            if value is None:
                table.pop(key, None)
            else:
                table[key] = copy.deepcopy(value)

    def values(self) -> dict[str, Any]:
        try:
            values = tomllib.loads(self.text)
        except _NOT_TOML as error:
            raise InputError(
                f"{self.path}: not valid TOML: {error}{self._odd_character(str(error))}"
            ) from None
        self.apply_settings(values)
        if (version := values.pop("format", FORMAT)) != FORMAT:
            raise self.error("format", f"this release reads format {FORMAT} only, not {version!r}")
        return values

    def _odd_character(self, message: str) -> str:
        """Names what an editor may not show, such as a no-break space or a curly quote."""
        if at := re.search(r"at line (\d+), column (\d+)", message):
            character = self.text.split("\n")[int(at[1]) - 1][int(at[2]) - 1 :][:1]
            if character == "`" or not character.isascii():
                return f": it has a {unicodedata.name(character, ascii(character)).lower()} there"
        return ""

    def _line_of(self, place: str) -> int:
        """The first line by which the file holds as much of `place` as it ever does."""
        lines = [f"{line}\n" for line in self.text.split("\n")]

        def held(count: int) -> int:
            """How many of its keys the first lines hold. It is less if they end within a value."""
            for end in range(count, max(count - _LONGEST_VALUE, -1), -1):
                with suppress(*_NOT_TOML):
                    return _depth_of(place, tomllib.loads("".join(lines[:end])))
            return 0

        return 1 + bisect.bisect_left(range(1, len(lines)), held(len(lines)), key=held)


def _depth_of(place: str, node: Any) -> int:
    keys = place.split(".")
    for depth, key in enumerate(keys):
        if not isinstance(node, dict) or key not in node:
            return depth
        node = node[key]
    return len(keys)


def _keys_at(schema: type[Table], place: list[str]) -> list[str]:
    root = schema.model_json_schema()

    def resolve(node: dict[str, Any]) -> dict[str, Any]:
        node = node.get("anyOf", [node])[0]
        definition: dict[str, Any] = root.get("$defs", {}).get(node.get("$ref", "").split("/")[-1])
        return definition or node

    node = root
    for key in place:
        any_key = [
            *node.get("patternProperties", {}).values(),
            node.get("additionalProperties", {}),
        ]
        node = resolve(node.get("properties", {}).get(key) or any_key[0])
    return list(node["properties"])
