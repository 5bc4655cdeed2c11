"""A Zynq's BOOT.BIN, as far as it takes to know one, and to know that it is whole."""

import struct
from collections.abc import Iterator

FLASH_BASE = 0xFC00_0000
FLASH_WINDOW = 32 << 20

_HEADER_SIZE = 0x8A0
_PARTITION_HEADER_SIZE = 64
_CERTIFICATE_SIZE = 0x6C0
_MD5_SIZE = 16
_MOST_PARTITIONS = 14


def is_boot_image(content: bytes) -> bool:
    return content[0x20:0x28] == struct.pack("<I4s", 0xAA99_5566, b"XNLX")


def _checked_words(content: bytes, offset: int, count: int) -> tuple[int, ...] | None:
    """Some words, if the one after them is their checksum."""
    *words, checksum = struct.unpack_from(f"<{count + 1}I", content, offset)
    return tuple(words) if (sum(words) ^ checksum) & 0xFFFF_FFFF == 0xFFFF_FFFF else None


def parts(content: bytes) -> Iterator[tuple[str, int]]:
    """Each part's name and end. Stop at the first that ends beyond the file.

    A damaged header is left for the BootROM or the FSBL to find, as on a board.
    """
    yield "boot header", _HEADER_SIZE
    header = _checked_words(content, 0x20, 10)
    if header is None:
        return
    (table,) = struct.unpack_from("<I", content, 0x9C)
    # U-Boot's mkimage writes no partition table, and gives the whole file's length as the FSBL's.
    if table or header[8] != len(content):
        yield "FSBL", header[4] + header[8]
    for number in range(_MOST_PARTITIONS if table else 0):
        offset = table + number * _PARTITION_HEADER_SIZE
        yield f"header of partition {number}", offset + _PARTITION_HEADER_SIZE
        words = _checked_words(content, offset, 15)
        if words is None or not any(words):
            return
        length, start, md5, certificate = (4 * words[index] for index in (2, 5, 8, 10))
        yield f"partition {number}", start + length
        if certificate:
            yield f"certificate of partition {number}", certificate + _CERTIFICATE_SIZE
        if md5:
            yield f"checksum of partition {number}", md5 + _MD5_SIZE
