#include "physics/self_gravity/forces.hpp"

#include <numbers>

#include "physics/common/closure_view.hpp"
#include "solvers/grid_loops.hpp"

namespace tumult {
namespace {

// The most that the extra work may change a cell's heat in a step, over its pressure.
constexpr double most_extra_work = 0.25;

// The potential energy follows the mass that crosses faces. In a shock that differs from the cell's
// momentum however fine the mesh is, so the work rho v . g alone would not conserve energy.
struct FindExtraWork {
  HeavyMatter matter;
  FieldView state, mass_flux, result;
  PointMass point;
  DeviceSpan<const BlockInfo> info;

  TUMULT_INLINE void operator()(const Strip& at) const {
    const Geometry& block = info[at.b].geometry;
    const Vec3<Lanes> g = read_vector(state(at.b), at) + point.acceleration(block, at);
    const Lanes heavy_part = matter.density(at) / matter.whole_density(at);
    Lanes power = 0;
    for (int axis = 0; axis < point.dimensions; ++axis) {
      Lanes flow = 0;
      for (const int id : matter.fluid.ids[at.b] & matter.heavy) {
        const BlockView flux = mass_flux(at.b, id).element(axis);
        flow += area_of(block, axis, at) * read(flux, at) +
                area_of(block, axis, at, 1) * read(flux.moved(unit(axis)), at);
      }
      power += g[axis] * (0.5 * block.width[axis] * flow / volume_of(block, at) -
                          heavy_part * read(matter.fluid.momentum(at.b), at, axis));
    }
    write(result(at.b), at, 0, power);
  }
};

// The work rho v . g falls short of the kinetic energy that a stage gives, and would take the rest
// from the heat, of which cold matter has too little. So each stage is lent what a uniform fall
// would lack, and the later ones repay it.
struct Fall {
  HeavyMatter in;
  FluidView out;
  FieldView state, exposure;
  PointMass point;
  DeviceSpan<const BlockInfo> info;
  Stage stage;
  double loan;  // over the density and the square of the acceleration

  TUMULT_INLINE void operator()(const Strip& at) const {
    const Vec3<Lanes> g =
        read_vector(state(at.b), at) + point.acceleration(info[at.b].geometry, at);
    const Lanes rho = in.density(at), heavy_part = rho / in.whole_density(at),
                weight = double{stage.dt} * rho;
    for (int axis = 0; axis < 3; ++axis) add_to(out.momentum(at.b), at, axis, weight * g[axis]);
    const Lanes work = double{stage.dt} * dot(g, read_vector(in.fluid.momentum(at.b), at));
    add_to(out.energy(at.b), at, 0, heavy_part * (work + loan * rho * dot(g, g)));
    const Lanes before = stage.index == 0 ? 0 : read(exposure(at.b), at, 1 - stage.index % 2);
    write(exposure(at.b), at, stage.index % 2, double{stage.in_weight} * before + weight);
  }
};

// The momentum that the step would give in all. The new field has no net force, so it is left out.
struct FindImpulses {
  HeavyMatter matter;
  FieldView old_state, exposure;
  DeviceSpan<const BlockInfo> info;
  int component;
  double half_step;
  Faces impulse;

  TUMULT_INLINE void operator()(const Strip& at) const {
    const Lanes weight = (read(exposure(at.b), at, component) - half_step * matter.density(at)) *
                         volume_of(info[at.b].geometry, at);
    for (int axis = 0; axis < 3; ++axis)
      impulse[axis].set(at, 0, weight * read(old_state(at.b), at, axis));
  }
};

// The impulse leaves the internal energy as it is. The extra work changes it, so it is bounded.
struct Kick {
  HeavyMatter matter;
  ClosureView closure;
  FieldView old_state, state, extra_work;
  double half_step;
  Position drift;
  DeviceSpan<const BlockInfo> info;
  double four_pi_g;

  // A cold core that has shrunk to a cell would gain speed for ever, although its mass goes
  // nowhere. So at the bottom of its own well, the pull is taken back as far as no mass follows it.
  TUMULT_INLINE Lanes stalled_part(const Strip& at, const Vec3<Lanes>& g, Lanes unearned) const {
    const Lanes own = four_pi_g * matter.density(at) * info[at.b].geometry.width.x,
                work = 2 * half_step * dot(g, read_vector(matter.fluid.momentum(at.b), at));
    const Lanes part = min(max(2 * unearned / max(work, 1e-300) - 0.5, 0.0), 1.0);
    return select(work > 0 && dot(g, g) < own * own, part, 0);
  }

  TUMULT_INLINE void operator()(const Strip& at) const {
    const BlockView momentum = matter.fluid.momentum(at.b);
    const Lanes rho = matter.density(at);
    Lanes most = 0, work = 0;
    at.for_each(true, [&](int n, const Int3& cell) {
      const double pressure = mechanics_of(closure, at.b, cell).pressure;
      set_lane(most, n, pressure > 0 ? most_extra_work * pressure : 0);
    });
    const Lanes wanted = 2 * half_step * read(extra_work(at.b), at),
                extra = min(max(wanted, -most), most);
    const Vec3<Lanes> g = read_vector(old_state(at.b), at);
    const Lanes stalled = stalled_part(at, g, extra - wanted);
    for (int axis = 0; axis < 3; ++axis) {
      const Lanes change = read(state(at.b), at, axis) - read(old_state(at.b), at, axis),
                  impulse = rho * (half_step * (change - 2 * stalled * g[axis]) - drift[axis]),
                  before = read(momentum, at, axis);
      write(momentum, at, axis, before + impulse);
      work += impulse * (before + 0.5 * impulse);
    }
    add_to(matter.fluid.energy(at.b), at, 0, work / matter.whole_density(at) + extra);
  }
};

// Both results are squares. The Jeans length is 2 pi c / sqrt(4 pi G rho).
struct MeasureRates {
  HeavyMatter matter;
  ClosureView closure;
  FieldView state;
  PointMass point;
  DeviceSpan<const BlockInfo> info;
  double four_pi_g;
  Tally *fastest, *widths;

  TUMULT_INLINE void operator()(const Strip& at) const {
    const BlockInfo& block = info[at.b];
    const Vec3<Lanes> g = read_vector(state(at.b), at) + point.acceleration(block.geometry, at);
    const Lanes rho = matter.density(at), collapse = four_pi_g * rho;
    Lanes crossing = 0, inverse_sound = 0;
    double width = 0;
    for (int axis = 0; axis < point.dimensions; ++axis) {
      crossing += abs(g[axis]) / block.geometry.width[axis];
      width = max(width, block.geometry.width[axis] / (2 * std::numbers::pi));
    }
    at.for_each(rho > 0, [&](int n, const Int3& cell) {
      const Mechanics own = mechanics_of(closure, at.b, cell);
      if (own.modulus > 0)
        set_lane(inverse_sound, n, 1 / (double{own.modulus} * double{own.inverse_density}));
    });
    tally_largest(fastest, select(rho > 0, max(collapse, crossing), 0));
    tally_largest(&widths[at.b], (width * width) * collapse * inverse_sound);
  }
};

struct Derive {
  HeavyMatter matter;
  FieldView state, result;
  PointMass point;
  DeviceSpan<const BlockInfo> info;
  GravityOutput which;

  TUMULT_INLINE void operator()(const Strip& at) const {
    const Geometry& block = info[at.b].geometry;
    if (which == GravityOutput::acceleration) {
      const Vec3<Lanes> g = read_vector(state(at.b), at) + point.acceleration(block, at);
      for (int axis = 0; axis < 3; ++axis) write(result(at.b), at, axis, g[axis]);
      return;
    }
    const Lanes own = read(state(at.b), at, GravityState::potential),
                outer = point.potential(block, at);
    write(
        result(at.b), at, 0,
        which == GravityOutput::potential ? own + outer : matter.density(at) * (0.5 * own + outer));
  }
};

}  // namespace

void Forces::begin_step(Mesh& mesh) const {
  mesh.activate(fields_.mass_flux);
  const FindExtraWork kernel{matter(mesh, mesh.current()),
                             mesh.view(fields_.state),
                             mesh.view(fields_.mass_flux),
                             mesh.view(fields_.extra_work),
                             params_.point,
                             mesh.info().device()};
  for (const Partition& blocks : mesh.partitions())
    for_strips("gravity: extra work", mesh.space(blocks.all), kernel);
}

void Forces::add_to_stage(const Mesh& mesh, const Partition& blocks, const Stage& stage,
                          double fallen) const {
  const double kept = stage.in_weight, after = kept * fallen + stage.dt;
  for_strips("gravity: fall", mesh.space(blocks.all),
             Fall{matter(mesh, stage.in), fluid_.view(mesh, stage.out),
                  mesh.view(fields_.state, stage.start), mesh.view(fields_.exposure), params_.point,
                  mesh.info().device(), stage,
                  0.5 * (after * after - kept * fallen * fallen) - stage.dt * fallen});
}

// The method would change the total momentum in the third order of the step. That is taken away.
void Forces::finish_step(const Mesh& mesh, const Stage& last, Poisson& poisson) const {
  const HeavyMatter now = matter(mesh, mesh.current());
  const FieldView old_state = mesh.view(fields_.state, last.start);
  for_cells("gravity: impulses", poisson.grid(),
            FindImpulses{now, old_state, mesh.view(fields_.exposure), mesh.info().device(),
                         last.index % 2, last.step / 2, poisson.amounts()});
  for_cells("gravity: kick", poisson.grid(),
            Kick{now,
                 {mesh, fluid_, mesh.current()},
                 old_state,
                 mesh.view(fields_.state),
                 mesh.view(fields_.extra_work),
                 last.step / 2,
                 poisson.per_mass(),
                 mesh.info().device(),
                 params_.four_pi_g});
}

GravityRates Forces::rates(const Mesh& mesh) {
  tallies_.assign(std::vector<Tally>(mesh.blocks() + 1));
  const MeasureRates kernel{matter(mesh, mesh.current()),
                            {mesh, fluid_, mesh.current()},
                            mesh.view(fields_.state),
                            params_.point,
                            mesh.info().device(),
                            params_.four_pi_g,
                            tallies_.data() + mesh.blocks(),
                            tallies_.data()};
  for (const Partition& blocks : mesh.partitions())
    for_strips("gravity: rates", mesh.space(blocks.all), kernel);
  const std::vector<Tally> keys = tallies_.to_vector();
  std::array<Tally, 2> largest{keys.back(), 0};
  GravityRates found;
  for (int b = 0; b < mesh.blocks(); ++b) {
    found.widths.push_back(sqrt(from_ordered_key(keys[b])));
    largest[1] = max(largest[1], keys[b]);
  }
  ranks::combine(largest, ranks::Combine::max);
  found.fastest = sqrt(from_ordered_key(largest[0]));
  found.widest = sqrt(from_ordered_key(largest[1]));
  return found;
}

void Forces::derive(const Mesh& mesh, GravityOutput which, Field field) const {
  const Derive kernel{matter(mesh, mesh.current()),
                      mesh.view(fields_.state),
                      mesh.view(field),
                      params_.point,
                      mesh.info().device(),
                      which};
  for (const Partition& blocks : mesh.partitions())
    for_strips("gravity: derive", mesh.space(blocks.all, Domain::entire), kernel);
}

}  // namespace tumult
