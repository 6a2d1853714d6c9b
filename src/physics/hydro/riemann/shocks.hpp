// The cure for the carbuncle in the default solver, stable_hllc.
//
// HLLC lets a strong shock that is aligned with the mesh break up (Quirk 1994). The faces at fault
// are those inside the shock that its front runs through. There, and only there, the pressure jump
// stops driving mass (Liou 2000; Minoshima and Miyoshi 2021), and shear is damped, at half the rate
// of HLL (Shen, Yan and Yuan 2016). A contact or a shear layer is no shock, so it keeps the flux of
// HLLC.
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

// From 0 to 1: how surely the cell lies in a strong shock that travels across the axis. Besides the
// jump in energy, the cells two away to either side must close in at over half the speed of sound,
// which takes a shock of about Mach 1.5. Weaker ones are stable, and keep the vorticity that they
// give an interface. Both tests give 0 at their threshold and 1 at twice that, so the flux is
// continuous.
TUMULT_CALLED Real shock_strength(const ClosureView& view, int b, Int3 cell, Int3 used, int axis) {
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
  const Real modulus =
      stored ? view.state(b)(cell, ClosedFields::modulus) : gases.modulus(motion.internal_energy);
  const Real least_closing = 0.5_r * sqrt(modulus * motion.inverse_density);
  const auto ramp = [](Real value, Real threshold) {
    return value > 2 * threshold ? 1 : value > threshold ? (value - threshold) / threshold : 0;
  };
  Real strength = 0;
  for (int turn = 1; turn < 3; ++turn) {
    const int across = (axis + turn) % 3;
    const Int3 step = used * unit(across);
    const Real behind = fluid.energy(cell - step), ahead = fluid.energy(cell + step);
    const Real steepness =
        ramp(abs(ahead - behind), least_energy_jump(behind, ahead, stored ? modulus : 0));
    if (steepness == 0) continue;
    const auto speed = [&](const Int3& at) {
      return fluid.momentum(at, across) / view.density(b, at);
    };
    strength =
        max(strength,
            min(steepness, ramp(speed(cell - 2 * step) - speed(cell + 2 * step), least_closing)));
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
    if (!any_of(line.cells, steep)) return;
    sweep(line.sloped(), [&](auto at) { strength_.set(at, 0); });
    inner_where(line.sloped(), steep, [&](auto at) {
      strength_.set(at, shock_strength(view, b, at.ijk, used, Line::axis));
    });
    found_ = any_of(line.sloped(), [&](auto at) { return strength_(at) > 0; });
    line.barrier();
  }

  // sink(at, flux) for each face. `states` has low(at), high(at) and velocity(at) for each cell.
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
