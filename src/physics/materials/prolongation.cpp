#include "physics/materials/prolongation.hpp"

#include "exec/box_loop.hpp"

namespace tumult {
namespace {

// A slope may exceed minmod's by this fraction of the variable's scale. Without it, rounding noise
// in a uniform variable would flatten all the others.
constexpr Real allowance = 1e-3_r;

// A child keeps at least this fraction of its parent's internal energy.
constexpr Real least_energy = 0.1_r;

// A coarse cell and its neighbours along the used axes.
struct Stencil {
  Int3 cell, used;

  TUMULT_INLINE Real3 central(const BlockView& q, int c) const {
    const auto along = [&](int axis) {
      return q(cell + used * unit(axis), c) - q(cell - used * unit(axis), c);
    };
    return 0.5_r * Real3{along(0), along(1), along(2)};
  }

  // Lowers the factor of each axis to what this variable permits.
  TUMULT_INLINE void limit(const BlockView& q, int c, Real scale, Real3& factor) const {
    const auto along = [&](int axis, Real& limited) {
      const Real below = q(cell - used * unit(axis), c), centre = q(cell, c),
                 above = q(cell + used * unit(axis), c);
      const Real permitted = abs(minmod(centre - below, above - centre)) + allowance * scale;
      const Real wanted = 0.5_r * abs(above - below);
      if (wanted > permitted) limited = min(limited, permitted / wanted);
    };
    along(0, factor.x);
    along(1, factor.y);
    along(2, factor.z);
  }
};

struct ProlongFluid {
  Shape shape;
  DeviceSpan<Prolong> prolongs;
  Field mass, momentum, energy;
  Pack pack;
  DeviceSpan<const Real> least_energies;
  bool general;
  ClosedFields closed;
  DeviceSpan<const Rider> riders;
  int rider_count;

  TUMULT_INLINE BlockView view(Field field, Part part, int b, int id = 0) const {
    return pack.view(field, part)(b, id);
  }

  // From the parent's centre to a child's, per axis, as a multiple of the central difference.
  // Energies count from absolute zero.
  TUMULT_INLINE Real3 reach(const Stencil& stencil, const Prolong& job) const {
    const int b = job.block;
    const BlockView m = view(momentum, Part::coarse, b), e = view(energy, Part::coarse, b);
    Real3 factor{1, 1, 1}, density_slope{}, e_slope = stencil.central(e, 0);
    Real density = 0, total = e(stencil.cell);
    const auto limit_by_itself = [&](const BlockView& q) {
      stencil.limit(q, 0, abs(q(stencil.cell)), factor);
    };
    for (const int id : pack.ids[b]) {
      const BlockView q = view(mass, Part::coarse, b, id);
      limit_by_itself(q);
      density += q(stencil.cell);
      density_slope = density_slope + stencil.central(q, 0);
      if (!general) continue;
      limit_by_itself(view(closed.fraction, Part::coarse, b, id));
      total -= least_energies[id] * q(stencil.cell);
      e_slope = e_slope - least_energies[id] * stencil.central(q, 0);
    }
    for (int n = 0; n < rider_count; ++n) limit_by_itself(view(riders[n].field, Part::coarse, b));
    const Real3 m0 = m.vector(stencil.cell);
    const Real u = motion_of(density, m0, total).internal_energy;
    if (!(u > 0 && u >= 1024 * real_epsilon * total)) return {};  // rounding alone could use it up
    stencil.limit(e, 0, total, factor);
    for (int c = 0; c < 3; ++c) stencil.limit(m, c, sqrt(density) * sqrt(total), factor);
    factor = 0.25_r * factor;

    // Internal energy is concave in the conserved variables, so scaling all slopes back along the
    // chord to the coldest child is enough.
    const Real3 mx = stencil.central(m, 0), my = stencil.central(m, 1), mz = stencil.central(m, 2);
    Real coldest = u;
    for_each_child(shape, job.radial, stencil.cell, [&](const Int3& /*child*/, const Real3& side) {
      const Real3 step = factor * side;
      const Real3 moved = m0 + Real3{dot(mx, step), dot(my, step), dot(mz, step)};
      coldest = min(coldest,
                    motion_of(density + dot(density_slope, step), moved, total + dot(e_slope, step))
                        .internal_energy);
    });
    return coldest < least_energy * u ? ((1 - least_energy) * u / (u - coldest)) * factor : factor;
  }

  TUMULT_INLINE void operator()(const BoxLoop<>::Range& range, int n) const {
    const Prolong job = prolongs[n];
    if (job.centring != Centring::cell) return;
    const int b = job.block;
    inner(range, [&](auto at) {
      const Stencil stencil{job.parents().lo + at.ijk, shape.used()};
      const Real3 factor = reach(stencil, job);
      const auto fill = [&](Field field, int id, int c) {
        const BlockView coarse = view(field, Part::coarse, b, id),
                        fine = view(field, pack.copy, b, id);
        const Real3 slope = stencil.central(coarse, c);
        const Real centre = coarse(stencil.cell, c);
        for_each_child(shape, job.radial, stencil.cell, [&](const Int3& child, const Real3& side) {
          fine(child, c) = centre + dot(slope, factor * side);
        });
      };
      for (const int id : pack.ids[b]) {
        fill(mass, id, 0);
        if (general) fill(closed.fraction, id, 0);
        if (general) fill(closed.energy, id, 0);
        for (int rider = 0; rider < rider_count; ++rider) {
          if (riders[rider].parts != Field{}) fill(riders[rider].parts, id, 0);
        }
      }
      for (int rider = 0; rider < rider_count; ++rider) fill(riders[rider].field, 0, 0);
      for (int c = 0; c < 3; ++c) fill(momentum, 0, c);
      fill(energy, 0, 0);
    });
  }
};

}  // namespace

ProlongationHook fluid_prolongation(const Fluid& fluid) {
  return {fluid.mass, [&fluid](const Shape& shape, const ProlongList& list, const Pack& pack) {
            BoxLoop<>::outer(
                "prolong fluid", list.parents(),
                ProlongFluid{shape, list.prolongs(), fluid.mass, fluid.momentum, fluid.energy, pack,
                             fluid.least_energy, fluid.general, fluid.closed, fluid.device_riders,
                             static_cast<int>(fluid.riders.size())});
          }};
}

}  // namespace tumult
