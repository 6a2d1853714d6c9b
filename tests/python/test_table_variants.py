"""What other writers make of the formats, and what editing does to a file."""

import numpy as np
import pytest
import table_files
from numpy.testing import assert_allclose
from table_files import (
    ENERGY,
    FILES,
    KAPPA,
    PRESSURE,
    RHO,
    T,
    assert_same_table,
    card_record,
    columns,
    fortran,
    ionmix,
    multi_eos,
    multi_opacity,
    record,
    tops,
)

import tumult


def eos_only_ionmix():
    """Nine nodes, so that every block ends with a short line."""
    blocks = [[1, 2, 3], [1e20, 2e20, 3e20], *np.arange(1.0, 109).reshape(12, 9), [0, 1]]
    header = (
        "         3         3\n atomic #s of gases: 2\n relative fractions: 1.0\n           0\n"
    )
    return header + "".join(columns(block, fortran, 4) for block in blocks)


EDITED = FILES | {
    "grey_tops": tops(grey=True),
    "ionmix_without_groups": eos_only_ionmix(),
    "multi_parts": multi_eos() + multi_eos(10001304, " 0.00000000E+00", 0.5),
    "multi_groups": multi_opacity("ROSSELAND M", KAPPA),
    "multi_zeros": multi_opacity("EPS M", 1 + 0 * KAPPA),
}


@pytest.mark.parametrize("copies", [0, 2], ids=["dropped", "doubled"])
@pytest.mark.parametrize("kind", EDITED)
def test_any_line_dropped_or_doubled_is_refused_or_changes_nothing(kind, copies, write):
    lines = EDITED[kind].splitlines(keepends=True)
    clean, refused = tumult.read_table(write("clean", EDITED[kind])), 0
    for n, line in enumerate(lines):
        path = write("edited", "".join([*lines[:n], copies * line, *lines[n + 1 :]]))
        try:
            table = tumult.read_table(path)
        except tumult.InputError as error:
            refused += 1
            place = str(error).removeprefix(f"{path}:").split(":")[0]
            if "tops" in kind:
                assert n - 1 <= int(place) <= n + 4, error
            else:
                assert place.isdecimal() or n < 4, error
        else:
            assert_same_table(table, clean)
    assert refused > len(lines) / 2


def test_tops_rows_out_of_order_are_refused(write):
    lines = FILES["tops"].splitlines(keepends=True)
    lines[-2:] = lines[-1], lines[-2]
    with pytest.raises(tumult.InputError, match=f":{len(lines) - 1}: expected the row for 0.001"):
        tumult.read_table(write("swapped", "".join(lines)))


@pytest.mark.parametrize(
    "shares",
    [
        {301: 1, 304: 0.75, 305: 0.25},
        {304: 0.75, 305: 0.25},
        {301: 1, 305: 0.25},
        {301: 1, 303: 0.25},
    ],
    ids=str,
)
def test_any_two_sesame_records_give_all_parts(shares, write):
    text = "".join(card_record(number, record(share)) for number, share in shares.items())
    parts = tumult.read_table(write("gas", text)).parts
    for name, share in (("total", 1), ("ions", 0.25), ("electrons", 0.75)):
        assert_allclose(parts[name].values["pressure"], share * PRESSURE)


def test_record_305_gets_the_cold_curve_of_306(write):
    text = card_record(305, record()) + card_record(306, [len(RHO), 1, *RHO, 0, *RHO, *(2 * RHO)])
    ions = tumult.read_table(write("gas", text)).parts["ions"].values
    assert_allclose(ions["pressure"], PRESSURE + 1e10 * RHO[:, None])
    assert_allclose(ions["energy"], ENERGY + 2e10 * RHO[:, None])


@pytest.mark.parametrize("bounds", [(), (0,), (0, 1)])
def test_ionmix_without_groups(bounds, write):
    table = tumult.read_table(write("gas", ionmix(bounds)))
    assert_allclose(table.parts["total"].values["pressure"], PRESSURE, rtol=1e-5)
    assert "opacity" not in table.parts


def test_ionmix_extended_to_zero_temperature(write):
    path = write("gas", ionmix(t=np.array([0, *T[1:]])))
    assert tumult.read_table(path).parts["total"].second[0] == 0
    with pytest.warns(UserWarning, match="zero temperature"):
        model = tumult.opacity(opac_a="table", opac_filename=path)
    assert_allclose(
        model.absorption(RHO[:, None], T[1:]), RHO[:, None, None] * KAPPA[:, 1:], rtol=1e-4
    )


def test_ionmix_with_opacities_alone_is_no_equation_of_state(write, monkeypatch):
    for name in ("PRESSURE", "ENERGY"):
        monkeypatch.setattr(table_files, name, 0 * ENERGY)
    path = write("gas", ionmix())
    assert tumult.opacity(opac_a="table", opac_filename=path).groups == 2
    with pytest.raises(tumult.InputError, match='no part "total"'):
        tumult.eos("Table", filename=path)


def test_whole_numbers_on_an_axis_of_swift(write):
    rows = "".join(f"{3 * t} {2 * rho * t} 0 0\n" for t in (0, 250, 600, 2000) for rho in (1, 2))
    table = tumult.read_table(write("gas", "2 4\n1 2\n0 250 600 2000\n" + rows))
    assert table.format == "SWIFT" and table.parts["total"].values["pressure"][1, 3] == 8e4


@pytest.mark.parametrize("word", ["inf", "-Infinity", "NaN", "-nan", "1.#INF00e+000", "-1.#IND"])
@pytest.mark.parametrize("row", [-1, -10, -20])
def test_a_node_that_is_not_finite_is_filled_in(word, row, write):
    lines = FILES["swift"].splitlines(keepends=True)
    lines[row] = f"{word} 3.7e98 1.6e40 {word}\n"
    with pytest.warns(UserWarning, match="1 nodes are not finite, the first at"):
        found = tumult.eos("Table", filename=write("gas", "".join(lines))).at(RHO[:, None], T)
    assert_allclose([found.pressure, found.energy], [PRESSURE, ENERGY], rtol=1e-7)


@pytest.mark.parametrize(
    "kind", ["ionmix", "sesame", "cards", "tops", "multi_eos", "multi_opacity"]
)
def test_every_format_may_have_a_stray_value(kind, write):
    width = {"ionmix": 12, "sesame": 16, "tops": 11}.get(kind, 15)
    flags = "11111\n" if kind == "cards" else "\n"
    text = FILES[kind].removesuffix(flags)[:-width] + "NaN".rjust(width) + flags
    table = tumult.read_table(write("gas", text))
    assert any("not finite" in finding for finding in table.findings)
    assert all(np.isfinite(v).all() for part in table.parts.values() for v in part.values.values())


def test_a_lost_entropy_leaves_the_node_alone(write):
    text = FILES["swift"].replace(" 0.00000000e+00 \n", " -inf\n")
    assert "-inf" in text
    values = tumult.read_table(write("gas", text)).parts["total"].values
    assert_allclose(values["pressure"], PRESSURE)


def test_many_values_that_are_not_finite_are_refused(write):
    lines = FILES["swift"].splitlines(keepends=True)
    with pytest.raises(tumult.InputError, match=r"3 nodes are not finite.*at most one in 20"):
        tumult.read_table(write("gas", "".join(lines[:-3]) + 3 * "nan nan 0 0\n"))


@pytest.mark.parametrize(
    "header",
    ["0 1 40000 0 1 50000", " 1301          GAS             4.00000000e+04 5.00000000e+04"],
)
def test_a_table_by_energy_past_the_limit_is_refused_by_its_header(header, write):
    with pytest.raises(tumult.InputError, match=":1: a quantity has at most 20000000 values"):
        tumult.read_table(write("huge", header + "\n1 2 3 4\n"))
