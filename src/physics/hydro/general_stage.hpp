// The fused stage of the general scheme.
#pragma once

#include "physics/hydro/general_faces.hpp"
#include "physics/hydro/launch_stage.hpp"

namespace tumult {

template <int stencil_reach>
struct GeneralStage : GeneralArguments {
  static constexpr int reach = stencil_reach, teams_per_processor = 4;

  // Of a cell's low and high face: area times the stage's step, over volume.
  struct Openings {
    Real low, high;
  };

  // Pressure also pushes on a ring's or shell's sides. Its swirl keeps its angular momentum, and
  // pulls outwards.
  template <class Range, class Fluxes, class Gains, class Weights>
  TUMULT_INLINE void add_radial_inflow(const Range& cells, int b, const Fluxes& fluxes,
                                       const Weights& openings, Gains& gains) const {
    const Radial radial = info[b].geometry.radial;
    const FluidBlock fluid = in(b);
    const BlockView state = view(closed.state, stage.in, b);
    const Real dt_over_width = stage.dt * info[b].inverse_width.x,
               polar = radial.power == 2 ? 1 : 0;
    auto density = scratch<Real>(cells);
    sum_masses(cells, fluid, density);
    inner(cells, [&](auto at) {
      const Conserved low = fluxes(at), high = fluxes(shift<0, 1>(at));
      const Openings open = openings(at);
      const Real3 m = fluid.momentum.vector(at);
      const Real p = state(at, ClosedFields::pressure),
                 curvature = 1 / static_cast<Real>(radial.first + (at.ijk.x + 0.5));
      const auto inflow = [&](Real a, Real c, Real lever) {
        return open.low * (1 - lever) * a - open.high * (1 + lever) * c;
      };
      const Real whirl = dt_over_width * curvature * (polar * m.y * m.y + m.z * m.z) / density(at);
      gains.set(at, {0,
                     {inflow(low.momentum.x - p, high.momentum.x - p, 0) + whirl,
                      inflow(low.momentum.y, high.momentum.y, 0.5_r * polar * curvature),
                      inflow(low.momentum.z, high.momentum.z, 0.5_r * curvature)},
                     inflow(low.energy, high.energy, 0)});
    });
  }

  // The gains of masses, volumes and riders are summed in their output arrays.
  template <int axis, class Range, class Gains>
  TUMULT_INLINE void add_axis(const Range& cells, int b, Gains& gains) const {
    auto line = cells.template widened<axis, reach, reach>();
    const auto faces = line.template narrowed<axis, 0, 1>();
    const unsigned finer_sides = info[b].surroundings.finer_sides;
    const Real dt_over_width = stage.dt * info[b].inverse_width[axis];
    const Radial radial = info[b].geometry.radial;
    const bool curved = axis == 0 && radial.power > 0;
    auto openings = scratch<Openings>(cells);
    if (curved) {
      inner(cells, [&](auto at) {
        const double scale = dt_over_width / radial.volume(at.ijk.x);
        openings.set(at, {static_cast<Real>(scale * radial.area(at.ijk.x)),
                          static_cast<Real>(scale * radial.area(at.ijk.x + 1))});
      });
    }
    const IdSet present = ids_on(line, in.ids[b], [&](int id) {
      return [mass = in.mass(b, id), fraction = view(closed.fraction, stage.in, b, id)](auto at) {
        return !both(mass(at) == 0, fraction(at) == 0);
      };
    });
    GeneralFaces<axis, reach, 1, decltype(line)> solver(line, *this, b, present);
    {
      auto fluxes = scratch<Conserved>(line);
      solver.solve(fluxes);
      on_coarse_sides<axis>(faces, shape, finer_sides, [&](auto at, Int3 face) {
        fluxes.set(at, {0, sides.momentum(b).vector(face), sides.energy(b)(face)});
      });
      if (!curved) add_inflow<axis>(cells, fluxes, dt_over_width, gains);
      if constexpr (axis == 0) {
        if (curved) add_radial_inflow(cells, b, fluxes, openings, gains);
      }
    }
    auto fluxes = scratch<Real>(line);
    const auto add_gain = [&](const FieldView& stored, const BlockView& gain, int id) {
      on_coarse_sides<axis>(faces, shape, finer_sides,
                            [&](auto at, Int3 face) { fluxes.set(at, stored(b, id)(face)); });
      if (curved) {
        inner(cells, [&](auto at) {
          gain(at) = openings(at).low * fluxes(at) - openings(at).high * fluxes(shift<axis, 1>(at));
        });
      } else {
        inner(cells, [&](auto at) {
          gain(at) = with_inflow<axis>(axis == 0 ? 0 : gain(at), dt_over_width, fluxes(at),
                                       fluxes(shift<axis, 1>(at)));
        });
      }
    };
    const auto nothing_flows = [&] {
      line.barrier();
      sweep(faces, [&](auto at) { fluxes.set(at, 0); });
    };
    const bool all_gain = axis == 0 || (finer_sides >> 2 * axis & 3) != 0;
    for (const int id : all_gain ? in.ids[b] : present) {
      present.has(id) ? solver.carry(id, fluxes) : nothing_flows();
      add_gain(sides.mass, out.mass(b, id), id);
      if (closure != Closure::pressure) continue;
      present.has(id) ? solver.carry_its_volume(id, fluxes) : nothing_flows();
      add_gain(pack.view(closed.fraction, Part::sides), view(closed.fraction, stage.out, b, id),
               id);
    }
    for (int n = 0; n < rider_count; ++n) {
      solver.carry(riders[n], fluxes);
      add_gain(pack.view(riders[n].field, Part::sides), view(riders[n].field, stage.out, b), 0);
      if (riders[n].pressure == Field{}) continue;
      const BlockView gain = view(riders[n].field, stage.out, b),
                      pressure = view(riders[n].pressure, stage.in, b);
      if (!curved) sweep(cells, [&](auto at) { openings.set(at, {dt_over_width, dt_over_width}); });
      inner(cells, [&](auto at) {
        gain(at) += pressure(at) * (openings(at).low * solver.transport(at) -
                                    openings(at).high * solver.transport(shift<axis, 1>(at)));
      });
    }
  }

  // Turns the gain in the output array into the new value, less `share` times the input.
  template <class Range, class Shares>
  TUMULT_INLINE void advance(const Range& cells, const BlockView& first, const BlockView& now,
                             const BlockView& next, const Shares& share) const {
    const Real weight = stage.in_weight;
    inner(cells, [&](auto at) {
      next(at) = advanced(weight, first(at), now(at), next(at) - share(at) * now(at));
    });
  }

  // Volume fractions are advected: their gain, less their part of the gain of all volume.
  template <class Range>
  TUMULT_INLINE void advance_carried(const Range& cells, int b) const {
    const auto nothing = [](auto /*at*/) { return 0.0_r; };
    const auto advance_field = [&](Field field, int id, const auto& share) {
      advance(cells, view(field, stage.start, b, id), view(field, stage.in, b, id),
              view(field, stage.out, b, id), share);
    };
    for (const int id : in.ids[b])
      advance(cells, start.mass(b, id), in.mass(b, id), out.mass(b, id), nothing);
    for (int n = 0; n < rider_count; ++n) advance_field(riders[n].field, 0, nothing);
    if (closure != Closure::pressure) return;
    auto squeeze = scratch<Real>(cells);
    sweep(cells, [&](auto at) { squeeze.set(at, 0); });
    for (const int id : in.ids[b]) {
      const BlockView gain = view(closed.fraction, stage.out, b, id);
      inner(cells, [&](auto at) { squeeze.set(at, squeeze(at) + gain(at)); });
    }
    for (const int id : in.ids[b]) advance_field(closed.fraction, id, squeeze);
  }

  // The velocity stays as it is, and the gain of energy is one of internal energy.
  template <class Range, class Gains>
  TUMULT_INLINE void drift(const Range& cells, int b, const Gains& gains) const {
    const FluidBlock first = start(b), now = in(b), next = out(b);
    auto densities = scratch<Real3>(cells);
    sweep(cells, [&](auto at) { densities.set(at, {}); });
    for (const int id : now.ids) {
      const BlockView x = first.mass(id), y = now.mass(id), z = next.mass(id);
      inner(cells, [&](auto at) { densities.set(at, densities(at) + Real3{x(at), y(at), z(at)}); });
    }
    inner(cells, [&](auto at) {
      const Real3 density = densities(at);
      const Motion before = motion_of(density.x, first.momentum.vector(at), first.energy(at));
      const Real u = motion_of(density.y, now.momentum.vector(at), now.energy(at)).internal_energy;
      next.momentum.set_vector(at, density.z * before.velocity);
      next.energy(at) = advanced(stage.in_weight, before.internal_energy, u, gains(at).energy) +
                        0.5_r * density.z * dot(before.velocity, before.velocity);
    });
  }

  TUMULT_INLINE static bool skips(int /*b*/) { return false; }

  template <class Line>
  TUMULT_INLINE void prefetch_closure(const Line& line, int b) const {
    inner(line, [&](auto at) {
      const BlockView state = view(closed.state, stage.in, b);
      prefetch(state(at, ClosedFields::pressure));
      prefetch(state(at, ClosedFields::modulus));
      for (const int id : in.ids[b]) {
        prefetch(view(closed.energy, stage.in, b, id)(at));
        if (in.ids[b].size() > 1) prefetch(view(closed.fraction, stage.in, b, id)(at));
      }
    });
  }

  template <class Range, class Gains>
  TUMULT_INLINE void finish(const Range& cells, int b, const Gains& gains) const {
    advance_carried(cells, b);
    if (method.riemann == Riemann::kinematic) return drift(cells, b, gains);
    advance_motion(cells, *this, b, gains);
  }
};

template <int reach>
void advance_general(const GeneralArguments& arguments, const IndexSpace& blocks) {
  constexpr int openings = 2;
  const ScratchNeed need{
      .values = reals_in<Conserved> + openings + general_face_scratch(arguments.method.low_mach),
      .halo = reach,
      .own = openings + general_own_scratch};
  launch_stage("hydro stage, general", blocks.with_scratch(need), GeneralStage<reach>{arguments});
}

}  // namespace tumult
