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
  IdSet inline_ids;
  StateVariables variables;

  TUMULT_INLINE BlockView coarse(Field field, int b, int id = 0) const {
    return pack.view(field, Part::coarse)(b, id);
  }
  TUMULT_INLINE BlockView fine(Field field, int b, int id = 0) const {
    return pack.view(field)(b, id);
  }
  TUMULT_INLINE IdSet arrays(Field field, int b) const { return pack.ids_of(pack.view(field), b); }

  // Whether the cell is mixed and has a stored closure. Only then do its children need their stored
  // fractions and energies, and only then are its neighbours sure to have them.
  TUMULT_INLINE bool has_portions(int b, const Int3& cell) const {
    if (pack.ids[b].size() == 1 || (pack.ids[b] - inline_ids).empty()) return false;
    IdSet present;
    for (const int id : pack.ids[b]) {
      if (coarse(mass, b, id)(cell) != 0) present = present | IdSet::only(id);
    }
    return present.size() > 1 && !(present - inline_ids).empty();
  }

  // From the parent's centre to a child's, per axis, as a multiple of the central difference.
  // Energies count from absolute zero.
  TUMULT_INLINE Real3 reach(const Stencil& stencil, const Prolong& job, bool portions) const {
    const int b = job.block;
    const BlockView m = coarse(momentum, b), e = coarse(energy, b);
    Real3 factor{1, 1, 1}, density_slope{}, e_slope = stencil.central(e, 0);
    Real density = 0, total = e(stencil.cell);
    for (const StateVariable& variable : variables) {
      const Role role = variable.role;
      if (role != Role::mass && role != Role::active && !(role == Role::fraction && portions))
        continue;
      for (const int id : arrays(variable.field, b)) {
        const BlockView q = coarse(variable.field, b, id);
        stencil.limit(q, 0, abs(q(stencil.cell)), factor);
        if (role != Role::mass) continue;
        const Real3 slope = stencil.central(q, 0);
        density += q(stencil.cell);
        density_slope = density_slope + slope;
        total -= least_energies[id] * q(stencil.cell);
        e_slope = e_slope - least_energies[id] * slope;
      }
    }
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

  // A passive scalar has a limiter of its own, so that it changes no other variable. Its amount for
  // each mass of its carrier gets a minmod slope. Weighing that slope with the lightest child keeps
  // the total, and keeps every child between the neighbours.
  TUMULT_INLINE void fill_passive(const StateVariable& scalar, const Stencil& stencil,
                                  const Prolong& job) const {
    const int b = job.block;
    const auto carried = [&](Part part, const Int3& cell) {
      Real sum = scalar.carrier.empty() ? 1 : 0;
      for (const int id : pack.ids[b] & scalar.carrier) sum += pack.view(mass, part)(b, id)(cell);
      return sum;
    };
    const BlockView amount = coarse(scalar.field, b), children = fine(scalar.field, b);
    const auto share = [&](const Int3& cell, Real otherwise) {
      const Real carrier = carried(Part::coarse, cell);
      return carrier > 0 ? amount(cell) / carrier : otherwise;
    };
    const Real own = share(stencil.cell, 0);
    const auto along = [&](int axis) {
      const Int3 step = stencil.used * unit(axis);
      return 0.25_r *
             minmod(own - share(stencil.cell - step, own), share(stencil.cell + step, own) - own);
    };
    const Real3 slope{along(0), along(1), along(2)};
    Real lightest = real_max;
    for_each_child(shape, job.radial, stencil.cell, [&](const Int3& child, const Real3& /*side*/) {
      lightest = min(lightest, carried(pack.copy, child));
    });
    for_each_child(shape, job.radial, stencil.cell, [&](const Int3& child, const Real3& side) {
      children(child) = own * carried(pack.copy, child) + lightest * dot(slope, side);
    });
  }

  TUMULT_INLINE void fill(Field field, const Stencil& stencil, const Prolong& job,
                          const Real3& factor) const {
    for (const int id : arrays(field, job.block)) {
      const BlockView parents = coarse(field, job.block, id), children = fine(field, job.block, id);
      for (int c = 0; c < pack.view(field).components; ++c) {
        const Real3 slope = stencil.central(parents, c);
        const Real centre = parents(stencil.cell, c);
        for_each_child(shape, job.radial, stencil.cell, [&](const Int3& child, const Real3& side) {
          children(child, c) = centre + dot(slope, factor * side);
        });
      }
    }
  }

  // The masses are the first variable, so a scalar finds those of the children.
  TUMULT_INLINE void operator()(const BoxLoop<>::Range& range, int n) const {
    const Prolong job = prolongs[n];
    if (job.centring != Centring::cell) return;
    inner(range, [&](auto at) {
      const Stencil stencil{job.parents().lo + at.ijk, shape.used()};
      const bool portions = has_portions(job.block, stencil.cell);
      const Real3 factor = reach(stencil, job, portions);
      for (const StateVariable& variable : variables) {
        const bool flat =
            !portions && (variable.role == Role::fraction || variable.role == Role::portion);
        if (variable.role == Role::passive) {
          fill_passive(variable, stencil, job);
        } else if (variable.role != Role::derived) {
          fill(variable.field, stencil, job, flat ? Real3{} : factor);
        }
      }
    });
  }
};

}  // namespace

ProlongationHook fluid_prolongation(const Fluid& fluid) {
  return {fluid.mass, [&fluid](const Shape& shape, const ProlongList& list, const Pack& pack) {
            BoxLoop<>::outer("prolong fluid", list.parents(),
                             ProlongFluid{shape, list.prolongs(), fluid.mass, fluid.momentum,
                                          fluid.energy, pack, fluid.materials.view().least_energy,
                                          fluid.closure.inline_ids, fluid.state.all()});
          }};
}

}  // namespace tumult
