// The cure for the carbuncle in the default solver, stable_hllc.
//
// HLLC lets a strong shock that is aligned with the mesh break up. On the faces that its front runs
// through, jumps in pressure feed those in density (arXiv:2403.17504), and nothing damps shear
// (arXiv:1507.00666). There, and only there, this solver takes the pressure jump out of the
// contact's speed, and damps shear at half the rate of HLL. A contact or a shear layer is no shock,
// so it keeps the flux of HLLC.
#pragma once

#include "physics/common/closure_view.hpp"
#include "physics/hydro/reconstruction/line.hpp"
#include "physics/hydro/riemann/hllc.hpp"

namespace tumult {

// A shock changes the total energy between a cell's two neighbours by more than this. A solid at
// rest may have no energy, so a part of its modulus, the `stiffness`, counts as well.
TUMULT_INLINE Real least_energy_jump(Real below, Real above, Real stiffness) {
  return 0.25_r * (min(abs(below), abs(above)) + 0.08_r * stiffness);
}

// This cheap test spares nearly all cells the rest.
template <class Index>
TUMULT_INLINE bool is_steep(const BlockView& energy, const Index& at, const Int3& step,
                            Real stiffness) {
  const Real below = energy.moved(Int3{} - step)(at), above = energy.moved(step)(at);
  return abs(above - below) > least_energy_jump(below, above, stiffness);
}

struct SensedCell {
  Real density, pressure, modulus;
  Real3 velocity;
  bool stored;
};

TUMULT_INLINE SensedCell sense(const ClosureView& view, int b, const Int3& cell) {
  const FluidBlock fluid = view.fluid(b);
  Real density = 0;
  GasCell gases{};
  bool stored = false;
  for (const int id : fluid.ids) {
    const Real mass = fluid.mass(id)(cell);
    density += mass;
    if (view.inline_ids.has(id)) gases = gases.with(view.gases[id], mass);
    stored = stored || (!view.inline_ids.has(id) && mass != 0);
  }
  const Motion motion = motion_of(density, fluid.momentum.vector(cell), fluid.energy(cell));
  const Real u = motion.internal_energy;
  return {density, stored ? view.state(b)(cell, ClosedFields::pressure) : gases.sums.pressure(u),
          stored ? view.state(b)(cell, ClosedFields::modulus) : gases.modulus(u), motion.velocity,
          stored};
}

// From 0 to 1: how surely the cell lies in a strong shock that travels across the axis. Each test
// gives 0 at its threshold and 1 at twice that, so the flux is continuous.
//
// Besides the jump in energy, the cells two away to either side must close in at over half the
// speed of sound. That takes a shock of about Mach 1.5; weaker ones are stable, and keep the
// vorticity that they give an interface. And a shock's jump in pressure is at least the density
// ahead times the square of that speed, which is not so where a gas merely streams against
// something denser.
TUMULT_CALLED Real shock_strength(const ClosureView& view, int b, Int3 cell, Int3 used, int axis) {
  const auto ramp = [](Real value, Real threshold) {
    return value > 2 * threshold ? 1 : value > threshold ? (value - threshold) / threshold : 0;
  };
  const SensedCell own = sense(view, b, cell);
  const BlockView energy = view.fluid.energy(b);
  Real strength = 0;
  for (int turn = 1; turn < 3; ++turn) {
    const int across = (axis + turn) % 3;
    const Int3 step = used * unit(across);
    const Real below = energy(cell - step), above = energy(cell + step);
    const Real steep =
        ramp(abs(above - below), least_energy_jump(below, above, own.stored ? own.modulus : 0));
    if (steep == 0) continue;
    const SensedCell low = sense(view, b, cell - 2 * step), high = sense(view, b, cell + 2 * step);
    const Real closing = low.velocity[across] - high.velocity[across],
               ahead = low.pressure < high.pressure ? low.density : high.density;
    const Real fast = ramp(closing, 0.5_r * sqrt(own.modulus / own.density)),
               driven =
                   ramp(abs(high.pressure - low.pressure), 0.25_r * ahead * (closing * closing));
    strength = max(strength, min(steep, min(fast, driven)));
  }
  return strength;
}

// Whether any cell of the range is steep along any axis.
template <class Cells, class Stiffness>
TUMULT_INLINE bool any_steep(const Cells& cells, const BlockView& energy, const Int3& used,
                             const Stiffness& stiffness) {
  return any_of(cells, [&](auto at) {
    const auto along = [&](int n) { return is_steep(energy, at, used * unit(n), stiffness(at)); };
    return either(either(along(0), along(1)), along(2));
  });
}

// The shocks that run through the faces of a line. It takes one Real of scratch.
template <class Line>
class Shocks {
 public:
  // stiffness(at) is the modulus of a cell whose closure is stored, and 0 in any other.
  template <class Stiffness>
  TUMULT_INLINE Shocks(const Line& line, const ClosureView& view, int b, const Int3& used,
                       bool wanted, const Stiffness& stiffness)
      : strength_(scratch<Real>(line.all())) {
    if (!wanted) return;
    const BlockView energy = view.fluid.energy(b);
    const auto steep = [&](auto at) {
      return either(is_steep(energy, at, used * unit((Line::axis + 1) % 3), stiffness(at)),
                    is_steep(energy, at, used * unit((Line::axis + 2) % 3), stiffness(at)));
    };
    if constexpr (requires { line.cells.pencil; }) {
      // Each thread has one cell, and asking the others would cost more than it saves.
      inner(line.sloped(), [&](auto at) {
        strength_.set(at, steep(at) ? shock_strength(view, b, at.ijk, used, Line::axis) : 0);
      });
      found_ = true;
      return;
    }
    if (!any_of(line.cells, steep)) return;
    sweep(line.sloped(), [&](auto at) { strength_.set(at, 0); });
    inner_where(line.sloped(), steep, [&](auto at) {
      strength_.set(at, shock_strength(view, b, at.ijk, used, Line::axis));
    });
    found_ = any_of(line.sloped(), [&](auto at) { return strength_(at) > 0; });
  }

  // sink(at, flux) for each face, after a barrier. `states` has low(at), high(at) and velocity(at)
  // for each cell.
  template <class States, class Sink>
  TUMULT_INLINE void solve(const Line& line, const States& states, const Sink& sink) const {
    constexpr int axis = Line::axis;
    if constexpr (Line::vectorised) {
      if (!found_) {
        return sweep(line.faces(), [&](auto at) {
          sink(at, flux_hllc<axis>(states.high(Line::below(at)), states.low(at)));
        });
      }
    }
    sweep(line.faces(), [&](auto at) {
      const auto below = Line::below(at);
      const Real strength = Line::vectorised || found_ ? min(strength_(below), strength_(at)) : 0;
      FaceFlux flux = flux_hllc<axis>(states.high(below), states.low(at), {1 - strength});
      if (Line::vectorised || strength > 0) {
        const Real3 left = states.velocity(below), right = states.velocity(at);
        Real3 stress = (0.5_r * strength * flux.impedance) * (left - right);
        stress[axis] = 0;
        flux.momentum = flux.momentum + stress;
        flux.energy += 0.5_r * dot(stress, left + right);
      }
      sink(at, flux);
    });
  }

 private:
  LineScratch<Real, Line> strength_;
  bool found_ = false;
};

}  // namespace tumult
