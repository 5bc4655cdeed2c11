"""Each automotive program's output, as a guest that is switched every millisecond, against another
computation of it."""

import math
import struct

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from twoworlds import Machine, load_board
from twoworlds._lab import Lab
from twoworlds.experiments.urtz_mibench import point

pytestmark = pytest.mark.parametrize("large", [False, pytest.param(True, marks=pytest.mark.full)])


class Run:
    """The output is that of a second run, so the first must have left nothing behind."""

    def __init__(self, program, large):
        lab = Lab(None, load_board("zynq7000"), quick=True)
        name = f"{program}_{'large' if large else 'small'}"
        self.machine = Machine.from_system(point(lab, name, ("full", "1ms"), window=0).system)
        assert self.machine.run("20s", until="microseconds") == "output", self.machine.console
        self.input, self.output = self._file("input"), self._file("output")
        self.shape = (288, 384) if large else (95, 76)

    def _file(self, name):
        content = self.machine.variable(name, "guest")
        return content[8 : 8 + struct.unpack_from("<I", content)[0]]

    def array(self, name, dtype):
        return np.frombuffer(self.machine.variable(name, "guest"), dtype)

    def images(self):
        files = (self.input, self.output)
        return (np.frombuffer(file, np.uint8).reshape(self.shape).astype(int) for file in files)


def sums(values):
    values = np.asarray(values, float)
    return [len(values), values.sum(), (values**2).sum()]


def real_roots(a, b, c, d):
    """Of one cubic for each c and d, as the eigenvalues of its companion matrix."""
    c, d = (grid.ravel() for grid in np.meshgrid(c, d))
    companions = np.tile(np.eye(3, k=-1), (len(c), 1, 1))
    companions[:, 0] = np.stack([np.full_like(c, b), c, d], axis=1) / -a
    roots = np.linalg.eigvals(companions).ravel()
    return roots.real[abs(roots.imag) < 1e-6]


def test_basicmath(large):
    def steps(first, step, count):
        return first + step * np.arange(float(count))

    near_limit = 2**30 - 12345
    if large:
        bs, c, d = steps(10, -0.25, 40), steps(5, 0.61, 17), steps(-1, -0.451, 9)
        numbers = range(0, 100_000, 2), range(near_limit, near_limit + 16384)
    else:
        bs, c, d = steps(10, -1, 10), steps(5, 0.5, 20), steps(-1, -1, 10)
        numbers = range(1001), [near_limit]
    expected = [
        *(sums(real_roots(a, b, c, d)) for a in range(1, 10) for b in bs),
        *(sums([math.isqrt(n << 32) for n in group]) for group in numbers),
        sums(np.radians(np.linspace(0, 360, 360_001 if large else 361))),
        sums(np.degrees(np.linspace(0, 2 * np.pi, 11_521 if large else 361))),
    ]
    found = np.frombuffer(Run("basicmath", large).output).reshape(-1, 3)
    np.testing.assert_allclose(found, expected, rtol=1e-9)


def test_bitcount(large):
    run = Run("bitcount", large)
    words = 13 * np.arange(1_125_000 if large else 75_000)
    expected = [np.bitwise_count(first + words).sum() for first in struct.unpack("<7I", run.input)]
    assert list(map(int, run.output.split())) == expected


def test_qsort(large):
    run = Run("qsort", large)
    given, found = (
        [tuple(line.split()) for line in file.splitlines()] for file in (run.input, run.output)
    )
    assert len(given) == (50_000 if large else 10_000)
    assert given != found
    if large:
        assert found == sorted(given, key=lambda vector: sum(int(n) ** 2 for n in vector))
    else:
        assert found == sorted(given, reverse=True)
        assert 300 < len(set(given)) <= 345


def neighbourhoods(image, radius):
    """For each pixel its square, mirrored at the border; and the offsets within a square."""
    side = 2 * radius + 1
    dy, dx = np.indices((side, side)) - radius
    return sliding_window_view(np.pad(image, radius, "symmetric"), (side, side)), dx, dy


def similarity(squares, image, power):
    table = (100 * np.exp(-((np.arange(256) / 20) ** power))).astype(np.int32)
    return table[abs(squares - image[..., None, None])]


def test_smoothing(large):
    image, found = Run("smoothing", large).images()
    squares, dx, dy = neighbourhoods(image.astype(np.int16), 7)
    nearness = (100 * np.exp(-(dx**2 + dy**2) / 16)).astype(np.int32)
    nearness[7, 7] = 0
    weights = nearness * similarity(squares, image.astype(np.int16), 2)
    total = weights.sum((2, 3))
    median = np.median(squares[..., np.maximum(abs(dx), abs(dy)) == 1], axis=2).astype(int)
    mean = (weights * squares).sum((2, 3)) // np.maximum(total, 1)
    assert (total == 0).any()
    np.testing.assert_array_equal(found, np.where(total > 0, mean, median))


class Discs:
    """The similarities within each pixel's disc, and their moments."""

    def __init__(self, image):
        squares, self.dx, self.dy = neighbourhoods(image, 3)
        self.weights = similarity(squares, image, 6) * (self.dx**2 + self.dy**2 <= 10)
        self.area, self.x, self.y = map(self.moment, (1, self.dx, self.dy))

    def moment(self, factor):
        return (self.weights * factor).sum((2, 3))


def inside(image, margin):
    return np.pad(np.ones(np.subtract(image.shape, 2 * margin), bool), margin)


def near(marks):
    return neighbourhoods(marks, 1)[0].any((2, 3))


def test_corners(large):
    run = Run("corners", large)
    image, found = run.images()
    discs = Discs(image)
    responses = np.zeros_like(image)
    lopsided = discs.x**2 + discs.y**2 > discs.area**2 // 2
    for y, x in np.argwhere(inside(image, 5) & (discs.area < 1850) & lopsided):
        way = np.array([discs.y[y, x], discs.x[y, x]])
        path = np.outer([1, 2, 3], way) / abs(way).max()
        rows, columns = np.trunc(path + np.sign(path) / 2).astype(int).T
        if similarity(image[y + rows, x + columns], image[y, x], 6).sum() > 290:
            responses[y, x] = 1850 - discs.area[y, x]
    strongest = neighbourhoods(responses, 3)[0].reshape(*image.shape, 49).argmax(2) == 24
    expected = [
        [x, y, responses[y, x], image[y, x], discs.x[y, x], discs.y[y, x]]
        for y, x in np.argwhere(strongest)
    ]
    assert len(expected) == pytest.approx(491 if large else 6, rel=0.5)
    count = run.array("corner_count", np.uint32)[0]
    assert run.array("corners", np.int32).reshape(-1, 6)[:count].tolist() == expected
    np.testing.assert_array_equal(found, np.select([strongest, near(strongest)], [0, 255], image))


def ridges(image):
    discs = Discs(image)
    responses = np.maximum(2650 - discs.area, 0) * inside(image, 3)
    is_step = (discs.area > 600) & (100 * (discs.x**2 + discs.y**2) > 81 * discs.area**2)
    sideways = np.where(is_step, abs(discs.x), discs.moment(discs.dy**2))
    upright = np.where(is_step, abs(discs.y), discs.moment(discs.dx**2))
    falling = np.where(is_step, discs.x * discs.y > 0, discs.moment(discs.dx * discs.dy) < 0)
    dx = np.select([2 * upright < sideways, upright > 2 * sideways, falling], [1, 0, 1], -1)
    dy = (2 * upright >= sideways).astype(int)
    y, x = np.indices(image.shape)
    padded = np.pad(responses, 2)
    across = np.stack([padded[2 + y + n * dy, 2 + x + n * dx] for n in (2, 1, 0, -1, -2)])
    return (across.argmax(0) == 2) & inside(image, 4)


def groups(marks):
    """The sets of marks that touch, by a side or a corner."""
    left = set(map(tuple, np.argwhere(marks).tolist()))
    while left:
        group = [left.pop()]
        for y, x in group:
            touching = left & {(y + dy, x + dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1)}
            left -= touching
            group += touching
        yield group


def test_edges(large):
    run = Run("edges", large)
    image, found = run.images()
    flags = run.array("marks", np.uint8).reshape(image.shape)
    thinned, detected = flags & 1 > 0, flags & 2 > 0
    np.testing.assert_array_equal(detected, ridges(image))
    assert detected.sum() == pytest.approx(9065 if large else 193, rel=0.5)
    np.testing.assert_array_equal(found, np.select([thinned, near(thinned)], [0, 255], image))

    # Thinning breaks no line, and leaves no mark that is alone or could be spared.
    label = np.zeros_like(image)
    for number, group in enumerate(groups(thinned), 1):
        label[tuple(np.transpose(group))] = number
    for group in groups(detected):
        assert len({label[place] for place in group} - {0}) <= 1
    assert (detected & thinned).sum() > 0.7 * detected.sum()
    assert (thinned & ~detected).any()
    for square in neighbourhoods(thinned, 1)[0][thinned]:
        square[1, 1] = False
        is_enclosed = square[[0, 1, 1, 2], [1, 0, 2, 1]].all()
        assert square.sum() == 1 or is_enclosed or len(list(groups(square))) > 1
