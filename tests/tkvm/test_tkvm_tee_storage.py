"""The storage's format, on the host, where the power can fail at every step."""

import ctypes
import itertools
import struct
import subprocess

import pytest
from tee_rig import HERE, TKVM, Error

BLOCK, RECORDS = 256 << 10, 511
NOT_AVAILABLE = 0xF010_0003
RECORD = struct.Struct("<2H64s440s")


class Flash:
    def __init__(self, library):
        self.library = library
        self.bytes = (ctypes.c_char * (16 * BLOCK)).in_dll(library, "words")
        self.bytes.raw = b"\xff" * (16 * BLOCK)
        self.power_on()
        self.variable("erasures").value = 0

    def variable(self, name):
        return ctypes.c_int.in_dll(self.library, name)

    def power_on(self, operations=-1):
        self.variable("operations_left").value = operations
        ctypes.c_bool.in_dll(self.library, "is_cut").value = False

    def _call(self, function, owner, id, content=b""):
        record = ctypes.create_string_buffer(RECORD.pack(len(id), len(content), id, content))
        result = getattr(self.library, function)(owner.ljust(16), record) % 2**32
        _, size, _, content = RECORD.unpack_from(record.raw)
        return result, content[:size]

    def load(self, id, owner=b"one"):
        result, content = self._call("storage_load", owner, id)
        return {0: content, Error.ITEM_NOT_FOUND: None}.get(result, result)

    def store(self, id, content, owner=b"one"):
        """No content removes it."""
        function = "storage_remove" if content is None else "storage_store"
        return self._call(function, owner, id, content or b"")[0]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    file = tmp_path_factory.mktemp("storage") / "storage.so"
    headers = f"-I{TKVM}/tee", f"-I{TKVM}/applications/include"
    sources = TKVM / "tee/storage.c", HERE / "flash.c"
    subprocess.run(["gcc", "-O2", "-shared", "-fPIC", *headers, *sources, "-o", file], check=True)
    return ctypes.CDLL(file)


@pytest.fixture
def flash(library):
    flash = Flash(library)
    yield flash
    assert flash.variable("overwrites").value == 0


def test_the_format_of_version_1_is_read(flash):
    def slot(content):
        content, sum = content.ljust(508, b"\xff"), 0x811C9DC5
        for byte in content:
            sum = (sum ^ byte) * 0x01000193 % 2**32
        return content + struct.pack("<I", sum)

    def label(version):
        return slot(struct.pack("<4s2I16s", b"TEES", version, 7, b"one".ljust(16)))

    record = slot(struct.pack("<2H", 2, 5) + b"id".ljust(64, b"\xff") + b"value")
    flash.bytes[BLOCK : BLOCK + 1024] = label(1) + record
    assert flash.load(b"id") == b"value"

    flash.bytes[BLOCK : BLOCK + 512] = label(2)
    before = flash.bytes.raw
    assert flash.load(b"id") == flash.store(b"id", b"new") == NOT_AVAILABLE
    assert flash.bytes.raw == before


@pytest.mark.parametrize("changes", [0, 3, RECORDS, 2 * RECORDS - 1])
@pytest.mark.parametrize("content", [b"the new value", None])
def test_a_cut_leaves_the_old_or_the_new(flash, changes, content):
    """In a first block, in the log, and in moves to a blank block and to a used one."""
    others = {b"kept": b"as it was", b"gone": None} if changes else {}
    for id, kept in others.items():
        flash.store(id, kept or b"removed later")
    for n in range(max(0, changes - 2)):
        flash.store(*((b"gone", None) if n == 5 or changes == 3 else (b"id", b"%d" % n)))
    before, old = flash.bytes[: 2 * BLOCK], flash.load(b"id")
    for cut in itertools.count():
        flash.bytes[: 2 * BLOCK] = before
        flash.power_on(cut)
        result = flash.store(b"id", content)
        flash.power_on()
        assert flash.load(b"id") in ((content,) if result == 0 else (old, content))
        assert flash.store(b"id", b"after") == 0
        assert {id: flash.load(id) for id in (b"id", *others)} == {b"id": b"after", **others}
        if result == 0:
            break
    assert cut >= 3
    generation = max(struct.unpack_from("<i", flash.bytes, at + 8)[0] for at in (0, BLOCK))
    assert generation == 1 + changes // (RECORDS - 1)


def test_a_full_application_can_still_change_and_leaves_the_others_their_room(flash):
    assert all(flash.store(b"%d" % n, b"x") == 0 for n in range(RECORDS))
    before = flash.bytes.raw
    assert flash.store(b"more", b"x") == Error.STORAGE_NO_SPACE
    assert flash.bytes.raw == before
    owners = [b"other %d" % n for n in range(15)]
    results = [flash.store(b"0", owner, owner) for owner in owners]
    assert results == [0] * 14 + [Error.STORAGE_NO_SPACE]
    assert flash.store(b"0", b"y") == flash.store(b"1", None) == flash.store(b"more", b"z") == 0
    assert [flash.load(id) for id in (b"0", b"1", b"2", b"more")] == [b"y", None, b"x", b"z"]
    assert [flash.load(b"0", owner) for owner in owners] == [*owners[:14], None]
