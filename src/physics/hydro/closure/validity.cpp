#include "physics/common/closure.hpp"
#include "physics/common/magnetic.hpp"
#include "physics/hydro/closure/closure.hpp"

namespace tumult {
namespace {

using Cells = Loop<no_ghost>;

struct Contents {
  Real density;
  Real stored;  // at least 1 if the cell's closure is
  Real shear;   // what strength adds to the modulus
};

template <bool mark, bool magnetic = false>
struct CheckCells : ValidityCheck {
  TUMULT_INLINE void operator()(const Cells::Range& cells, int b) const {
    const FluidBlock fluid = state.fluid(b);
    auto gases = scratch<GasCell>(cells);
    auto contents = scratch<Contents>(cells);
    sum_gases(cells, fluid.only(state.inline_ids), state.gases, gases);
    sweep(cells, [&](auto at) { contents.set(at, {}); });
    for (const int id : fluid.ids) {
      const BlockView mass = fluid.mass(id);
      const Real stored = !state.inline_ids.has(id) ? 1 : state.relaxes ? 0.5_r : 0;
      inner(cells, [&](auto at) {
        const Contents sum = contents(at);
        contents.set(at, {sum.density + mass(at), sum.stored + (mass(at) != 0 ? stored : 0), 0});
      });
    }
    for (const int id : solids.strong_on(b)) {
      const BlockView mass = fluid.mass(id), history = solids.history(part, b, id);
      const Real several = state.has_portions(b) ? 1 : 0;
      const BlockView fraction = several > 0 ? state.fraction(b, id) : mass;
      inner(cells, [&](auto at) {
        Contents sum = contents(at);
        sum.shear += 4 / 3.0_r * stored_fraction(several * fraction(at), mass(at), mass(at)) *
                     (inverse_of_mass(mass(at)) * history(at, Solid::shear_modulus));
        contents.set(at, sum);
      });
    }
    // Without a stored closure this reads the energy, and does not use it.
    const bool has_state = state.has_state(b);
    const BlockView closed = has_state ? state.state(b) : fluid.energy;
    const int component = has_state ? ClosedFields::modulus : 0;
    const Radial radial = info[b].geometry.radial;
    const Real3 inverse_width = info[b].inverse_width;
    const Real sound = with_sound ? 1 : 0;
    const FieldOnFaces faces{magnetic ? field(b) : BlockView{}, used};
    const auto key = [&](auto at) {
      const Motion motion =
          motion_of(contents(at).density, fluid.momentum.vector(at), fluid.energy(at));
      const Real stored = closed(at, component), summed = gases(at).modulus(motion.internal_energy);
      const bool is_stored = contents(at).stored >= 1;
      const bool valid = either(both(is_stored, stored > 0),
                                both(!is_stored, is_valid_gas(gases(at).least_mass, motion)));
      // A shell near the centre has more area for its volume than a slab.
      const int i = at.ijk.x;
      const auto openness =
          static_cast<Real>(0.5 * (radial.area(i) + radial.area(i + 1)) / radial.volume(i));
      const Real modulus = sound * (is_stored ? stored + contents(at).shear : summed);
      if constexpr (magnetic) {
        const Real matter = contents(at).density < vacuum_density ? 0 : 1;
        return cfl_key(valid, motion, matter * (modulus + 2 * faces.energy(at.ijk)),
                       (2 - matter) * inverse_width);
      } else {
        return cfl_key(valid, motion, modulus,
                       inverse_width * Real3{radial.power == 2 ? openness : 1, 1, 1});
      }
    };
    if constexpr (mark) {
      const BlockView marks = troubled(b);
      inner_tally(cells, Sum<Tally>(), &report->newly_troubled, [&](auto at) {
        const bool invalid = key(at) == StageReport::invalid, known = marks(at) > 0;
        marks(at) = invalid ? still_invalid : known ? 1 : 0;
        return Tally{both(invalid, !known) ? 1 : 0};
      });
    } else {
      inner_tally(cells, Max<Tally>(), &report->cfl_rate, key);
    }
  }
};

constexpr ScratchNeed check_scratch{reals_in<GasCell, Contents>};

}  // namespace

void clear_reports(StageReport* first, int count) {
  const DeviceSpan<Tally> tallies{reinterpret_cast<Tally*>(first)};
  par_for(
      "clear reports", count * std::int64_t{sizeof(StageReport) / sizeof(Tally)},
      TUMULT_LAMBDA(std::int64_t n) { tallies[n] = 0; });
}

void report_cfl_rate(const ValidityCheck& check, const IndexSpace& blocks) {
  const auto launch = [&](const auto& kernel) {
    Cells::outer("validity check", blocks.with_scratch(check_scratch), kernel);
  };
  check.field.components > 0 ? launch(CheckCells<false, true>{check})
                             : launch(CheckCells<false>{check});
}

void mark_invalid_cells(const ValidityCheck& check, const IndexSpace& blocks) {
  Cells::outer("mark invalid cells", blocks.with_scratch(check_scratch), CheckCells<true>{check});
}

void find_troubled_blocks(const FieldView& troubled, DeviceSpan<Tally> flags,
                          const IndexSpace& blocks) {
  Cells::outer(
      "find troubled blocks", blocks, TUMULT_LAMBDA(const Cells::Range& cells, int b) {
        const BlockView marks = troubled(b);
        inner_tally(cells, BitOr<Tally>(), &flags[b],
                    [&](auto at) { return Tally{marks(at) > 0 ? 1 : 0}; });
      });
}

}  // namespace tumult
