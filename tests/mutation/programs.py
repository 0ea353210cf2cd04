"""The host side of each program. A function has the name of its file in shaders/, and NumPy gives its right result.

The comment after a barrier names the variables whose accesses it orders. README.md explains these labels.
"""

import numpy as np
from plan import Address

PROGRAMS = {}


def program(function):
    PROGRAMS[function.__name__] = function
    return function


def integers(limit, *shape):
    return np.random.RandomState(limit).randint(0, limit, shape)


def reals(*shape):
    return np.random.RandomState(shape[-1]).randint(-16, 16, shape) / 8


def windows(grid, rows, columns):
    """Gives the neighbourhood of each cell, with the grid's edges repeated."""
    padded = np.pad(grid, ((rows // 2,), (columns // 2,)), mode="edge")
    return np.lib.stride_tricks.sliding_window_view(padded, (rows, columns))


@program
def radix_sort(plan):
    values = integers(256, 200)
    keys, spare, counts, starts = plan.buffer(values), plan.scratch(200), plan.scratch(64), plan.scratch(64)
    for shift in (0, 4):
        plan.dispatch("count", 4, keys, counts, 200, shift)
        plan.barrier()  # mutants: counts
        plan.dispatch("scan", 1, counts, starts, 200, shift)
        plan.barrier()  # mutants: starts
        plan.dispatch("scatter", 4, keys, starts, spare, 200, shift)
        plan.barrier()  # mutants: keys sorted
        keys, spare = spare, keys
    plan.expect(keys, np.sort(values))


@program
def scan(plan):
    values = integers(100, 200)
    sums, totals = plan.scratch(200), plan.scratch(4)
    plan.dispatch("blocks", 4, plan.buffer(values), sums, totals, 200)
    plan.barrier()  # mutants: totals
    plan.dispatch("offsets", 1, totals, 4)
    plan.barrier()  # mutants: totals
    plan.dispatch("add", 4, sums, totals, 200)
    plan.expect(sums, np.cumsum(values))


@program
def subgroup_sum(plan):
    values = integers(100, 1000)
    partial, total = plan.scratch(3), plan.scratch(1)
    plan.dispatch("main", 3, plan.buffer(values), partial, 1000)
    plan.barrier()  # mutants: terms sums
    plan.dispatch("main", 1, partial, total, 3)
    plan.expect(total, values.sum())


@program
def dense_layer(plan):
    a, b, bias = reals(13, 20), reals(20, 11), reals(11)
    c = plan.scratch(13 * 11)
    plan.dispatch("product", (2, 2), plan.buffer(a), plan.buffer(b), c, 13, 11, 20)
    plan.barrier()  # mutants: c
    plan.dispatch("activate", 3, c, plan.buffer(bias), 13, 11, 20)
    plan.expect(c, np.maximum(a @ b + bias, 0))


@program
def jacobi(plan):
    grid = reals(13, 19)
    before, after = plan.buffer(grid), plan.scratch(grid.size)
    for _ in range(3):
        plan.dispatch("main", (3, 2), before, after, 19, 13)
        plan.barrier()  # mutants: before after
        before, after = after, before
        grid = (windows(grid, 3, 3) * [[0, 1, 0], [1, 0, 1], [0, 1, 0]]).sum((2, 3)) / 4
    plan.expect(before, grid)


@program
def equalise(plan):
    values = integers(104, 300)
    pixels, histogram, table = plan.buffer(values), plan.scratch(96), plan.scratch(96)
    plan.clear(histogram)
    plan.barrier()  # mutants: histogram
    plan.dispatch("count", 2, pixels, histogram, 300)
    plan.barrier()  # mutants: histogram
    plan.dispatch("accumulate", 2, histogram, table, 300)
    plan.barrier()  # mutants: table
    plan.dispatch("map", 5, pixels, table, 300)
    levels = np.minimum(values, 95)
    plan.expect(pixels, (np.cumsum(np.bincount(levels)) * 255 // 300)[levels])


@program
def cull(plan):
    values = integers(1000, 200)
    depths, visible, count, groups = plan.buffer(values), plan.scratch(200), plan.scratch(1), plan.scratch(3)
    plan.clear(count)
    plan.barrier()  # mutants: count
    plan.dispatch("append", 4, depths, visible, count, 200)
    plan.barrier()  # mutants: count
    plan.dispatch("plan", 1, count, groups)
    plan.barrier()  # mutants: groups
    plan.dispatch("shade", groups, visible, count, depths)
    plan.expect(depths, np.where(values % 3 != 0, 2 * values, values))


@program
def blur(plan):
    texels = reals(11, 100)
    picture, spare = plan.image(texels), plan.scratch_image(100, 11)
    plan.dispatch("rows", (2, 11), picture, spare)
    plan.barrier()  # mutants: source target
    plan.dispatch("columns", (13, 2), spare, picture)
    plan.expect(picture, windows(texels, 5, 5).mean((2, 3)))


@program
def depth_pyramid(plan):
    texels = np.abs(reals(48, 80)) + integers(7, 48, 80) ** 4 / 64
    levels = [plan.image(texels), *(plan.scratch_image(80 >> level, 48 >> level) for level in range(1, 5))]
    plan.dispatch("main", (6, 4), *levels[:3])
    plan.barrier()  # mutants: fine coarse
    plan.dispatch("main", (2, 1), *levels[2:])
    plan.expect(levels[4], texels.reshape(3, 16, 5, 16).max((1, 3)))


@program
def sparse_product(plan):
    matrix, vector = reals(30, 30) * (integers(3, 30, 30) == 0), reals(30)
    rows, columns = np.nonzero(matrix)
    parts = [np.searchsorted(rows, range(31)), columns, matrix[rows, columns]]
    addresses = [Address(plan.buffer(part)) for part in parts]
    x, y = plan.buffer(vector), plan.scratch(30)
    plan.dispatch("main", 4, *addresses, Address(x), Address(y), 30)
    plan.barrier()  # mutants: x y
    plan.dispatch("main", 4, *addresses, Address(y), Address(x), 30)
    plan.expect(x, matrix @ matrix @ vector)


@program
def bitonic_sort(plan):
    values = integers(10000, 256)
    keys = plan.buffer(values)
    plan.dispatch("short_strides", 2, keys, 2, 128, 0)
    plan.barrier()  # mutants: keys
    plan.dispatch("long_stride", 2, keys, 256, 256, 128)
    plan.barrier()  # mutants: keys
    plan.dispatch("short_strides", 2, keys, 256, 256, 0)
    plan.expect(keys, np.sort(values))


@program
def softmax(plan):
    values = reals(3, 100)
    logits, weights = plan.scratch(300), plan.scratch(300)
    plan.copy(plan.buffer(values), logits)
    plan.barrier()  # mutants: logits
    plan.dispatch("main", 3, logits, weights, 100)
    plan.expect(weights, np.exp(values) / np.exp(values).sum(1, keepdims=True))


@program
def transpose(plan):
    values = integers(10000, 21, 27)
    matrix, spare = plan.buffer(values), plan.scratch(values.size)
    plan.dispatch("main", (2, 2), matrix, spare, 27, 21)
    plan.barrier()  # mutants: source target
    plan.copy(spare, matrix)
    plan.expect(matrix, values.T)


@program
def blelloch(plan):
    values = integers(100, 300)
    sums, totals, offsets = plan.scratch(300), plan.scratch(3), plan.scratch(3)
    plan.dispatch("scan", 3, plan.buffer(values), sums, totals, 300)
    plan.barrier()  # mutants: totals values
    plan.dispatch("scan", 1, totals, offsets, plan.scratch(1), 3)
    plan.barrier()  # mutants: offsets sums
    plan.dispatch("add", 5, sums, offsets, 300)
    plan.expect(sums, np.cumsum(values) - values)


@program
def dot_product(plan):
    x, y = reals(2, 500)
    partial, result = plan.scratch(3), plan.scratch(1)
    plan.dispatch("shares", 3, plan.buffer(x), plan.buffer(y), partial, 500)
    plan.barrier()  # mutants: partial
    plan.dispatch("finish", 1, partial, result, 3, local=(1,))
    plan.expect(result, x @ y)


@program
def blocked_product(plan):
    values = reals(16, 16)
    matrix, square, cube = plan.buffer(values), plan.scratch(256), plan.scratch(256)
    plan.dispatch("product", (2, 2), matrix, matrix, square, 16, local=(8, 4))
    plan.barrier()  # mutants: a c
    plan.dispatch("product", (2, 2), square, matrix, cube, 16, local=(8, 4))
    plan.expect(cube, values @ values @ values)


@program
def n_body(plan):
    places, velocities = reals(50), np.zeros(50)
    positions, speeds = plan.buffer(places), plan.buffer(velocities)
    for _ in range(2):
        plan.dispatch("accelerate", 2, positions, speeds, 50, local=(32,))
        plan.barrier()  # mutants: positions speeds
        plan.dispatch("move", 1, positions, speeds, 50)
        plan.barrier()  # mutants: positions speeds
        distances = places - places[:, None]
        velocities = velocities + (distances / (1 + distances**2)).sum(1)
        places = places + velocities / 8
    plan.expect(positions, places)


@program
def decimate(plan):
    signal, taps = reals(130), np.array([1, 2, 3, 4, 3, 2, 1]) / 16
    smooth, kept = plan.scratch(130), plan.scratch(65)
    plan.dispatch("filter", 3, plan.buffer(signal), plan.buffer(taps), smooth, 130)
    plan.barrier()  # mutants: smooth
    plan.dispatch("keep_even", 2, smooth, kept, 130)
    plan.expect(kept, np.convolve(signal, taps, "same")[::2])


@program
def k_means(plan):
    values, means = integers(1000, 150), np.array([10, 200, 300, 700, 800])
    points, centres, clusters = plan.buffer(values), plan.buffer(means), plan.scratch(10)
    for _ in range(2):
        plan.clear(clusters)
        plan.barrier()  # mutants: clusters
        plan.dispatch("assign", 3, points, centres, clusters, 150)
        plan.barrier()  # mutants: clusters centres
        plan.dispatch("update", 1, clusters, centres)
        plan.barrier()  # mutants: clusters
        nearest = np.abs(values[:, None] - means).argmin(1)
        means = np.bincount(nearest, values).astype(int) // np.bincount(nearest)
    plan.expect(centres, means)


@program
def cheapest_path(plan):
    values = integers(10, 9, 50)
    grid, costs = plan.buffer(values), plan.buffer(values[0])
    plan.dispatch("descend", 1, grid, costs, 50, 1, 5)
    plan.barrier()  # mutants: costs
    plan.dispatch("descend", 1, grid, costs, 50, 5, 9)
    cheapest = values[:1]
    for row in values[1:]:
        cheapest = row + windows(cheapest, 1, 3).min((2, 3))
    plan.expect(costs, cheapest)


@program
def breadth_first(plan):
    neighbours = (np.arange(40)[:, None] * 3 + [1, 2, 3]) % 40
    starts, edges, depths = plan.buffer(np.arange(41) * 3), plan.buffer(neighbours), plan.buffer([0] + [-1] * 39)
    frontier, following, sizes = plan.buffer([0] * 40), plan.scratch(40), plan.buffer([1, 0, 0, 0, 0])
    for level in range(4):
        plan.dispatch("expand", 1, starts, edges, depths, frontier, following, sizes, level)
        plan.barrier()  # mutants: frontier next sizes depths
        frontier, following = following, frontier
    plan.expect(depths, [0] + [1] * 3 + [2] * 9 + [3] * 27)


@program
def walsh(plan):
    values = integers(100, 256)
    data = plan.buffer(values)
    plan.dispatch("short_strides", 2, data)
    plan.barrier()  # mutants: data
    plan.dispatch("long_stride", 3, data, 128, local=(48,))
    signs = np.array([[(-1) ** (row & column).bit_count() for column in range(256)] for row in range(256)])
    plan.expect(data, signs @ values)


@program
def run_lengths(plan):
    sequence = integers(3, 100)
    values, flags, firsts = plan.buffer(sequence), plan.scratch(100), plan.scratch(100)
    plan.dispatch("flag", 2, values, flags, 100)
    plan.barrier()  # mutants: flags
    plan.dispatch("scatter", 1, values, flags, firsts, 100, local=(128,))
    plan.expect(firsts, sequence[np.diff(sequence, prepend=-1) != 0])


@program
def opening(plan):
    texels = reals(11, 13)
    picture, eroded = plan.image(texels), plan.scratch_image(13, 11)
    plan.dispatch("morph", (2, 2), picture, eroded, 0, local=(8, 8))
    plan.barrier()  # mutants: source target
    plan.dispatch("morph", (2, 2), eroded, picture, 1, local=(8, 8))
    plan.expect(picture, windows(windows(texels, 3, 3).min((2, 3)), 3, 3).max((2, 3)))
