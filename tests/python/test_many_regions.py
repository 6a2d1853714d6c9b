"""The shortcuts of set-up give the states that NumPy finds by asking everything at every point."""

import numpy as np
import pytest
from decks import GAS, SECOND_GAS, block, mesh, simulate, until
from numpy.testing import assert_allclose, assert_array_equal

GRIDS = {
    "line": mesh(256),
    "square": mesh(32, 32),
    "cube": mesh(16, 16, 16),
    "rz": mesh(32, 32, boundary="outflow", coordinates="cylindrical"),
}


def named(pattern, values):
    return {pattern.format(axis): value for axis, value in zip("xyz", values, strict=True)}


def random_shape(random, centre, size):
    """The keys of a shape, and its test of points."""
    kind = random.choice(["rectangle", "sphere", "cylinder", "ellipsoid", "plane"])
    semi, axis = size * random.uniform(0.5, 1.5, 3), size * random.normal(size=3)
    if kind == "rectangle":  # its faces pass through the centres of cells
        low, high = (np.round(64 * (centre + s * semi)) / 64 for s in (-1, 1))
        keys = named("{}0", low) | named("{}1", high) | {"mask_type": "inside_rectangle"}
        return keys, lambda p: ((p >= low) & (p <= high)).all(axis=1)
    if kind == "plane":
        normals = random.normal(size=(6, 3))
        normals[3:] = -normals[:3]
        points = centre - 0.3 * size * normals
        keys = named("{}", points.T) | named("n{}", normals.T) | {"mask_type": "plane"}
        return keys, lambda p: (((p[:, None] - points) * normals).sum(axis=2) >= 0).all(axis=1)
    hole = random.choice([0, 0.5, 0.9])
    stems = {"sphere": "spherical", "cylinder": "cylindrical", "ellipsoid": "ellipsoidal"}
    keys = named("{}0", centre)
    keys["mask_type"] = f"inside_{stems[kind]}_shell" if hole else f"inside_{kind}"
    if kind == "ellipsoid":
        keys |= (
            named("outer_a{}", semi) | named("inner_a{}", hole * semi)
            if hole
            else named("a{}", semi)
        )
    else:
        keys |= {"inner_radius": hole * size, "outer_radius": size} if hole else {"radius": size}
    if kind == "cylinder":
        keys |= named("{}1", centre + axis)

    def holds(p):
        along = (p - centre) @ axis / (axis @ axis) * (kind == "cylinder")
        offset = (p - centre - along[:, None] * axis) / (semi if kind == "ellipsoid" else size)
        r = np.linalg.norm(offset, axis=1)
        return (along >= 0) & (along <= 1) & (r < 1) & (r > hole)

    return keys, holds


def random_regions(seed, grid, nested):
    """Region n has the density n + 1. A few of the lowest are inverted, and hide much."""
    random = np.random.default_rng(seed)
    used = {"line": [1, 0, 0], "square": [1, 1, 0], "cube": [1, 1, 1], "rz": [1, 0, 1]}[grid]
    keys = GAS | block("region0", mask_type="background", matid=0, c_m_rho=1)
    masks = []
    for n in range(1, 200):
        centre = np.where(used, 0.5 if nested else random.random(3), 0) + 0.005 * random.normal(
            size=3
        )
        size = (
            0.7 * (1 - n / 220) ** 2
            if nested
            else random.uniform(0.2, 1) * 0.015 * 3 ** (sum(used) - 1)
        )
        invert = n < 4
        shape, holds = random_shape(random, centre, 0.6 if invert else size)
        keys |= block(f"region{n}", matid=0, c_m_rho=n + 1, invert=invert, **shape)
        masks.append((holds, invert))

    def density(points):
        rho = np.ones(len(points))
        for n, (holds, invert) in enumerate(masks, start=2):
            rho[holds(points) != invert] = n
        return rho

    unused = {
        f"x{n}{end}": s for n in range(sum(used) + 1, 4) for end, s in (("min", -0.5), ("max", 0.5))
    }
    return keys | {"regions/c_m_pressure": 1} | block(
        "parthenon/mesh", **unused if grid != "rz" else {}
    ), density


@pytest.mark.parametrize("nested", [False, True], ids=["scattered", "nested"])
@pytest.mark.parametrize("grid", GRIDS)
def test_each_cell_gets_the_highest_region_that_holds_it(grid, nested, tmp_path):
    for seed in range(3):
        keys, density = random_regions(seed, grid, nested)
        final = simulate(tmp_path, GRIDS[grid], keys, until(0)).results.final
        x, y, z = (np.broadcast_to(c, final["rho"].shape).ravel() for c in final.centres)
        expected = density(np.column_stack([x, 0 * x, y] if grid == "rz" else [x, y, z]))
        assert len(set(expected)) > 15
        assert_allclose(final["rho"].ravel(), expected, rtol=1e-6)


def test_cut_cells_among_many_regions_do_not_depend_on_the_blocks(tmp_path):
    keys, _ = random_regions(7, "square", nested=False)
    small, large = (
        simulate(
            tmp_path, mesh(32, 32, size=size), keys, {"regions/nlev_max": 3}, until(0)
        ).results.final.uniform("rho")
        for size in (4, 32)
    )
    assert (small != np.round(small)).mean() > 0.3
    assert_allclose(small, large, rtol=1e-12)


def ripple_coefficients(seed, modes, amplitude):
    """As C++ draws them: two outputs of the Mersenne twister for each, the low one first."""
    low, high = (
        np.random.RandomState(seed).randint(2**32, size=(4 * modes**2, 2), dtype=np.uint32).T
    )
    return (amplitude * (2 * (low + 2.0**32 * high) / 2.0**64 - 1)).reshape(modes, modes, 4)


@pytest.mark.parametrize(
    ("cells", "sizes", "modes", "samples"),
    [((32, 16), (4, 16), 40, 16), ((15, 15), (5, 15), 5, 3), ((16, 8, 8), (4, 8), 12, 6)],
)
def test_rm_counts_the_samples_on_each_side_of_its_surface(cells, sizes, modes, samples, tmp_path):
    amplitude = 0.2 / modes ** (1 if len(cells) == 3 else 1.5)
    keys = {"riot/problem": "rm"} | until(0, "c.c.mat.volume_fraction")
    keys |= block("rm", x0=0.5, amp=amplitude, nmodes=modes, mode_min=2, nfine=samples, seed=5)
    keys["rm/shock_x"] = 0  # shocked gas would expand in the cells that it shares
    first, second = (
        simulate(tmp_path, GAS, SECOND_GAS, mesh(*cells, size=size), keys).results.final.uniform(
            "c.c.mat.volume_fraction_0"
        )
        for size in sizes
    )
    assert_array_equal(first, second)

    x, y, *z = ((np.arange(n * samples) + 0.5) / (n * samples) for n in cells)
    k = 2 * np.pi * (2 + np.arange(modes))[:, None]
    a, b, g, d = ripple_coefficients(5, modes, amplitude).T
    cosine, sine = (
        (np.cos(k * z[0]).T, np.sin(k * z[0]).T)
        if z
        else (modes * np.eye(1, modes), np.zeros((1, modes)))
    )
    surface = (
        0.5 + (cosine @ a + sine @ b) @ np.cos(k * y) + (cosine @ g + sine @ d) @ np.sin(k * y)
    )
    left = (x < surface[..., None]).reshape(
        -1, samples if z else 1, cells[1], samples, cells[0], samples
    )
    expected = left.mean(axis=(1, 3, 5))
    assert ((expected > 0) & (expected < 1)).mean() > 0.1
    assert_allclose(first, expected.reshape(first.shape), atol=1e-6)
