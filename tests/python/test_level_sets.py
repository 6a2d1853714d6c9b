"""Level sets, beyond the checks of `tumult verify`."""

import numpy as np
import pytest
from decks import BACKGROUND, GAS, PATCH, SECOND_GAS, block, mesh, simulate, until
from tolerance import approx

import tumult

PHI = "levelset.levelset"
ON = {"physics/levelsets": True, "levelsets/sharp_mat": 1}
GASES = GAS | SECOND_GAS | BACKGROUND | block("regions", c_m_temperature=1, c_m_pressure=1)


def ball(radius, **centre):
    return block("region1", mask_type="inside_sphere", matid=1, radius=radius, **centre) | {
        "regions/nlev_max": 4
    }


@pytest.mark.parametrize(
    ("grid", "centre"),
    [
        (mesh(32, boundary="outflow", coordinates="spherical"), {}),
        (mesh(32, 16, boundary="outflow", coordinates="cylindrical"), {"z0": 0.5}),
        (mesh(16, 16, size=4) | PATCH, {"x0": 0.25, "y0": 0.5}),
        (mesh(16, 16, 16, boundary="reflecting"), {}),
    ],
    ids=["shells", "oblong_rings", "two_levels", "cube"],
)
def test_it_starts_as_the_signed_distance(grid, centre, tmp_path):
    keys = GASES | ON | ball(0.23, **centre) | until(1, PHI) | {"parthenon/time/nlim": 0}
    first = simulate(tmp_path, keys, grid).results.final
    width = 1 / min(count for key, count in grid.items() if key.startswith("parthenon/mesh/nx"))
    middle = (centre.get("x0", 0), centre.get("y0", centre.get("z0", 0)), 0)
    axes = sum(key.startswith("parthenon/mesh/nx") for key in grid)
    offsets = [abs(x - at) for x, at in zip(first.centres[:axes], middle, strict=False)]
    if grid["parthenon/mesh/ix1_bc"] == "periodic":
        offsets = [np.minimum(each, 1 - each) for each in offsets]
    exact = np.clip(0.23 - np.sqrt(sum(each**2 for each in offsets)), -4 * width, 4 * width)
    assert first[PHI] == approx(exact, abs=0.3 * width)


@pytest.mark.parametrize("cells", [200, 800])
def test_it_follows_the_contact_of_a_shock_tube_and_changes_nothing(cells, tmp_path):
    """The gas expands on one side of Sod's contact and is squeezed on the other."""
    keys = GAS | block("material1", eos_type="IdealGas", Gamma=1.4, Cv=2.5) | BACKGROUND
    keys |= block("region0", c_m_rho=1, c_m_pressure=1) | mesh(cells, boundary="outflow")
    keys |= block(
        "region1", mask_type="inside_rectangle", x0=0.5, matid=1, c_m_rho=0.125, c_m_pressure=0.1
    )
    plain = simulate(tmp_path, keys, until(0.2)).results.final
    final = simulate(tmp_path, keys, ON, until(0.2, "rho", PHI)).results.final
    x, phi = final.uniform_centres("x"), final.uniform(PHI)
    assert phi * cells == approx(np.clip((x - (0.5 + 0.2 * 0.92745)) * cells, -4, 4), abs=1)
    assert np.diff(phi[abs(phi) < 3.8 / cells]) == approx(1 / cells, rel=0.05)
    assert final["rho"] == approx(plain["rho"], rel=1e-12)


def test_a_material_that_flows_in_brings_its_surface(tmp_path):
    keys = (
        GASES
        | ON
        | {"regions/c_c_bulk_velocity": (2, 0, 0)}
        | mesh(64, boundary="outflow", ix1_bc="inflow")
    )
    keys |= block("inflow/ix1", matid=1, c_m_rho=1, c_m_pressure=1, c_c_bulk_velocity=(2, 0, 0))
    final = simulate(tmp_path, keys, until(0.3, PHI)).results.final
    exact = np.clip(0.6 - final.uniform_centres("x"), -4 / 64, 4 / 64)
    assert final.uniform(PHI) == approx(exact, abs=1 / 64)


def test_it_crosses_an_adaptive_mesh(tmp_path):
    keys = GASES | ON | ball(0.2, x0=0.3, y0=0.4) | {"material1/max_bnd_level": -1}
    keys |= block("regions", c_m_temperature=0.1, c_c_bulk_velocity=(1, 0.5, 0))
    grid = mesh(16, 16, size=4, refinement="adaptive", numlevel=3, derefine_count=2)
    final = simulate(tmp_path, keys, grid, until(0.3, PHI)).results.final
    exact = 0.2 - np.hypot(final.centres[0] - 0.6, final.centres[1] - 0.55)
    near = abs(exact) < 3 / 64
    assert final[PHI][near] == approx(exact[near], abs=0.3 / 64)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"levelsets/sharp_mat": 2}, "sharp_mat.*no such material"),
        ({"levelsets/reinit_modcyc": 0}, "reinit_modcyc"),
        ({"material2/material": "void"}, "levelsets.*void"),
    ],
)
def test_what_cannot_work_is_refused_by_name(keys, message, tmp_path):
    with pytest.raises(tumult.InputError, match=message):
        simulate(tmp_path, GASES, ON, mesh(8), until(0.01), keys)
