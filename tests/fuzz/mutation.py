"""Numbers and bytes of the kinds that tend to break things."""

import random
import struct
from collections.abc import Iterable

WORD = 0xFFFF_FFFF


def any_word(rng: random.Random) -> int:
    bit = 1 << rng.randrange(32)
    kinds = [0, WORD, bit, bit - 1, -bit, rng.randrange(4), rng.randrange(64), -rng.randrange(64)]
    kinds += [rng.getrandbits(32), rng.getrandbits(32), rng.getrandbits(rng.randint(1, 32))]
    return rng.choice(kinds) & WORD


def any_long(rng: random.Random) -> int:
    return rng.choice([0, 0, WORD, any_word(rng)]) << 32 | any_word(rng)


def word_near(rng: random.Random, word: int) -> int:
    step = rng.choice([1, 2, 4, 64, 4096]) * rng.randint(-3, 3)
    return rng.choice([word + step, word ^ 1 << rng.randrange(32), any_word(rng)]) & WORD


def few(rng: random.Random) -> range:
    return range(rng.choice([1, 1, 1, 2, 3, 6]))


def packed(words: Iterable[int], order: str = "<") -> bytes:
    return b"".join(struct.pack(f"{order}I", word & WORD) for word in words)


def damaged(rng: random.Random, content: bytes) -> bytes:
    """With one change that knows nothing of the format."""
    start = rng.randint(0, len(content))
    end = start + rng.choice([1, 1, 2, 4, 16, 200])
    old = content[start:end]
    flipped = bytes(byte ^ 1 << rng.randrange(8) for byte in old)
    new = rng.choice([b"", flipped, flipped, rng.randbytes(len(old)), old * rng.choice([2, 300])])
    return content[:start] if rng.random() < 0.1 else content[:start] + new + content[end:]
