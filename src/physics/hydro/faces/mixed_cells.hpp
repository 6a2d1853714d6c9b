// The closure of the cells of a line that may hold any materials.
#pragma once

#include "physics/common/closure.hpp"
#include "physics/hydro/faces/portions.hpp"

namespace tumult {

struct MixedCell {
  GasMixture gases;  // where the closure is stored, only its energy and pressure hold
  Real density;
  Real stiffness;  // the stored modulus, or 0 in a cell of ideal gases
};

inline constexpr ScratchNeed mixed_cell_scratch{.values = reals_in<MixedCell, Real3>,
                                                .own = reals_in<MixedCell>};

template <class Line>
class MixedCells {
 public:
  // `ids` may leave out those of the block that the line lacks.
  TUMULT_INLINE MixedCells(const Line& line, const ClosureView& view, int b, IdSet ids)
      : line_(line),
        view_(view),
        fluid_(view.fluid(b).only(ids)),
        cells_(own_scratch<MixedCell>(line.all())),
        velocity_(scratch<Real3>(line.all())) {
    auto density = own_scratch<Real>(line.all());
    sum_masses(line.all(), fluid_, density);
    inner(line.all(), [&](auto at) {
      const Motion motion = motion_of(density(at), fluid_.momentum.vector(at), fluid_.energy(at));
      velocity_.set(at, motion.velocity);
      cells_.set(at, {{motion.internal_energy, 0, 0, 0}, density(at), 0});
    });
    if (!gas_ids().empty()) close_gases();
    if (has_stored()) read_stored();
  }

  TUMULT_INLINE const FluidBlock& fluid() const { return fluid_; }
  TUMULT_INLINE IdSet gas_ids() const { return fluid_.ids & view_.inline_ids; }
  TUMULT_INLINE bool has_stored() const { return !(fluid_.ids - view_.inline_ids).empty(); }

  // Zero for a material whose closure is stored.
  TUMULT_INLINE IdealGas gas(int id) const {
    return view_.inline_ids.has(id) ? view_.gases[id] : IdealGas{};
  }

  template <class Index>
  TUMULT_INLINE MixedCell operator()(const Index& at) const {
    return cells_(at);
  }
  template <class Index>
  TUMULT_INLINE Real3 velocity(const Index& at) const {
    return velocity_(at);
  }

  // use(at, portion) for one material in each cell.
  template <class Use>
  TUMULT_INLINE void portions(int id, const Use& use) const {
    const BlockView mass = fluid_.mass(id);
    const IdealGas own = gas(id);
    if (fluid_.ids.size() == 1) {
      inner(line_.all(), [&](auto at) { use(at, Portion{1, mass(at), cells_(at).gases.energy}); });
    } else if (!has_stored()) {
      inner(line_.all(), [&](auto at) { use(at, cells_(at).gases.portion(own, mass(at))); });
    } else {
      const BlockView fraction = view_.fraction(fluid_.block, id),
                      energy = view_.energy(fluid_.block, id);
      const bool is_gas = view_.inline_ids.has(id);
      inner(line_.all(), [&](auto at) {
        const MixedCell cell = cells_(at);
        const Real m = mass(at), f = stored_fraction(fraction(at), m, cell.density);
        const Real inverse = 1 / max(f, real_tiny), rho = m * inverse, u = energy(at) * inverse;
        // A gas has the energy that gives it the cell's pressure.
        const Real gas_u = max(cell.gases.pressure, 0.0_r) * own.inverse_gruneisen;
        const Real own_u = is_gas ? gas_u : f == 1 ? cell.gases.energy : u;
        const Portion among_gases = cell.gases.portion(own, m);
        const bool closed_here = both(is_gas, cell.stiffness == 0), present = f > 0;
        use(at, Portion{closed_here ? among_gases.fraction : f,
                        closed_here ? among_gases.density
                        : present   ? rho
                                    : 0,
                        closed_here ? among_gases.energy
                        : present   ? own_u
                                    : 0});
      });
    }
  }

 private:
  TUMULT_INLINE void close_gases() {
    auto sums = own_scratch<GasSums>(line_.all());
    sum_gases(line_.all(), fluid_.only(gas_ids()), view_.gases, sums);
    sweep(line_.all(), [&](auto at) {
      const MixedCell cell = cells_(at);
      cells_.set(at, {GasMixture::close(sums(at), cell.gases.energy), cell.density, 0});
    });
  }

  TUMULT_INLINE void read_stored() {
    const BlockView closed = view_.state(fluid_.block);
    for (const int id : fluid_.ids - view_.inline_ids) {
      const BlockView mass = fluid_.mass(id);
      inner(line_.all(), [&](auto at) {
        MixedCell cell = cells_(at);
        const Real pressure = closed(at, ClosedFields::pressure),
                   modulus = closed(at, ClosedFields::modulus);
        cell.gases.pressure = mass(at) != 0 ? pressure : cell.gases.pressure;
        cell.stiffness = mass(at) != 0 ? modulus : cell.stiffness;
        cells_.set(at, cell);
      });
    }
  }

  Line line_;
  const ClosureView& view_;
  FluidBlock fluid_;
  OwnLineScratch<MixedCell, Line> cells_;
  LineScratch<Real3, Line> velocity_;
};

}  // namespace tumult
