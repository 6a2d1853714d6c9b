// To first order in v / c, with f = sigma F / c the force per volume:
//
//   d(rho v)/dt = f,    dE/dt + div(4/3 v E) = -v . f,
//
// and the matter gains the work. The advection comes before the implicit step, and the force
// follows from the flux of that step.
#include "physics/radiation/coupling/kernels.hpp"
#include "physics/radiation/coupling/redshift.hpp"
#include "solvers/grid_loops.hpp"

namespace tumult {
namespace {

struct Push : RadiationWork {
  TUMULT_INLINE double impulse(int axis, int b, int g, const Int3& at, int n) const {
    const auto on = [&](int high) {
      const double area = geometry(b).area(axis, at + high * unit(axis));
      return area > 0 ? halves(b, (2 * axis + high) * spectrum.groups + g, n) *
                            crossing(axis, b, g, n + high * grid.layout.strides[axis]) / area
                      : 0;
    };
    return (on(0) + on(1)) / (c * geometry(b).width[axis]);
  }

  TUMULT_INLINE void operator()(int b, const Int3& at, int n) const {
    const double density = matter.density(b, at);
    for (int axis = 0; axis < grid.shape.dimensions; ++axis) {
      Real& momentum = matter.state.momentum(b)(at, axis);
      double total = 0;
      for (int g = 0; g < spectrum.groups; ++g) total += impulse(axis, b, g, at, n);
      const double midway = (momentum + 0.5 * total) / density;
      for (int g = 0; g < spectrum.groups; ++g)
        start(b, g, n) -= midway * impulse(axis, b, g, at, n);
      matter.state.energy(b)(at) += static_cast<Real>(midway * total);
      momentum += static_cast<Real>(total);
    }
  }
};

struct FindVelocity : RadiationWork {
  Values velocity;

  TUMULT_INLINE void operator()(int b, const Int3& at, int n) const {
    for (int axis = 0; axis < grid.shape.dimensions; ++axis)
      velocity(b, axis, n) = matter.state.momentum(b)(at, axis) / matter.density(b, at);
  }
};

struct Flow : RadiationWork {
  Values velocity;
  unsigned closed_sides;

  TUMULT_INLINE double speed(int b, int axis, const Int3& face, int n) const {
    const int side = side_of(axis, face), below = n - grid.layout.strides[axis];
    if (kind_of(b, side) != Link::wall)
      return 0.5 * (velocity(b, axis, below) + velocity(b, axis, n));
    return (closed_sides >> side & 1) != 0 ? 0 : velocity(b, axis, side == 2 * axis ? n : below);
  }

  // The relative growth of the cell's matter in the step.
  TUMULT_INLINE double expansion(int b, const Int3& at, int n) const {
    double swept = 0;
    for (int axis = 0; axis < grid.shape.dimensions; ++axis) {
      const Int3 next = at + unit(axis);
      swept += geometry(b).area(axis, next) * speed(b, axis, next, n + grid.layout.strides[axis]) -
               geometry(b).area(axis, at) * speed(b, axis, at, n);
    }
    return dt * swept / geometry(b).volume(at);
  }
};

// Upwind, with a limited slope that is followed for half the step.
struct Send : Flow {
  int axis;

  TUMULT_INLINE double slope(int b, int g, const Int3& at, int n) const {
    if (kind_of(b, side_of(axis, at)) == Link::wall ||
        kind_of(b, side_of(axis, at + unit(axis))) == Link::wall)
      return 0;
    const int step = grid.layout.strides[axis];
    const double down = energy(b, g, n) - energy(b, g, n - step),
                 up = energy(b, g, n + step) - energy(b, g, n);
    return down * up > 0 ? 2 * down * up / (down + up) : 0;
  }

  TUMULT_INLINE void operator()(int b, const Int3& face, int n) const {
    const int side = side_of(axis, face), below = n - grid.layout.strides[axis];
    const bool wall = kind_of(b, side) == Link::wall, low = side == 2 * axis;
    const double v = speed(b, axis, face, n);
    const bool from_below = wall ? !low : v > 0, foreign = side >= 0 && from_below == low;
    const double swept = 4.0 / 3 * v * dt,
                 reach = (from_below ? 0.5 : -0.5) * (1 - abs(swept) / geometry(b).width[axis]);
    const int source = from_below ? below : n;
    // What a coarser block sends is split evenly, though the outer of two rings is the larger.
    const double uneven = foreign && axis > 0 && kind_of(b, side) == Link::coarser
                              ? (geometry(b).area(axis, face) -
                                 geometry(b).area(axis, {face.x ^ 1, face.y, face.z})) /
                                    2
                              : 0;
    for (int g = 0; g < spectrum.groups; ++g) {
      spare_faces[axis](b, g, n) =
          foreign ? swept * uneven * energy(b, g, source)
                  : swept * geometry(b).area(axis, face) *
                        (energy(b, g, source) +
                         reach * slope(b, g, from_below ? face - unit(axis) : face, source));
    }
  }
};

struct Take : Flow {
  TUMULT_INLINE void operator()(int b, const Int3& at, int n) const {
    for (int g = 0; g < spectrum.groups; ++g) {
      double gain = 0;
      for (int axis = 0; axis < grid.shape.dimensions; ++axis)
        gain += spare_faces[axis](b, g, n) - spare_faces[axis](b, g, n + grid.layout.strides[axis]);
      start(b, g, n) += gain / geometry(b).volume(at);
    }
    if (spectrum.groups == 1 || spectrum.shares != nullptr) return;
    const double stretch = -expansion(b, at, n) / 3;
    if (abs(stretch) > rounding_error && abs(stretch) < 1)
      shift_spectrum(
          spectrum, [&](int g) -> double& { return start(b, g, n); }, stretch);
  }
};

// Radiation adds 4/9 of its energy to the modulus, as far as matter like this could trap it across
// the mesh.
struct Pace {
  MatterView matter;
  OpacityRules rules;
  FieldView groups;
  DeviceSpan<const BlockInfo> info;
  double size;

  TUMULT_INLINE void operator()(const Loop<no_ghost>::Range& cells, int b, double& result) const {
    inner_reduce(cells, result, [&](auto at, double& rate) {
      const double density = matter.density(b, at.ijk),
                   t = max(matter.temperature(b, at.ijk), rules.limits.least_temperature);
      double modulus = matter.closed(b)(at, ClosedFields::modulus), sum = 0;
      for (int g = 0; g < groups.components; ++g) {
        const double sigma = rules.limits.prescribed
                                 ? rules.limits.given.coefficient(density)
                                 : matter.coefficient(rules.absorption, b, at.ijk, t, g) +
                                       matter.coefficient(rules.scattering, b, at.ijk, t, g);
        modulus += 4.0 / 9 * groups(b)(at, g) * min(sigma * size, 1.0);
      }
      for (int axis = 0; axis < 3; ++axis)
        sum += (4.0 / 3 * abs(matter.state.momentum(b)(at, axis)) / density +
                sqrt(modulus / density)) *
               info[b].inverse_width[axis];
      rate = max(rate, sum);
    });
  }
};

}  // namespace

void find_velocity(const RadiationWork& work, const Values& velocity) {
  for_cells("velocity", work.grid, FindVelocity{work, velocity});
}

void push_matter(const RadiationWork& work) { for_cells("radiation force", work.grid, Push{work}); }

void send_with_flow(const RadiationWork& work, const Values& velocity, unsigned closed_sides) {
  for (int axis = 0; axis < work.grid.shape.dimensions; ++axis)
    for_faces("advect radiation", work.grid, axis, Send{{work, velocity, closed_sides}, axis});
}

void take_from_flow(const RadiationWork& work, const Values& velocity, unsigned closed_sides) {
  for_cells("gather radiation", work.grid, Take{{work, velocity, closed_sides}});
}

double radiative_cfl_rate(const Mesh& mesh, const MatterView& matter, const OpacityRules& rules,
                          Field groups) {
  const Pace kernel{matter, rules, mesh.view(groups), mesh.info().device(), mesh.spec().length()};
  double rate = 0;
  for (const Partition& blocks : mesh.partitions())
    rate = max(rate, Loop<no_ghost>::outer_reduce("radiative CFL rate", mesh.space(blocks.all),
                                                  Max<double>(), kernel));
  return ranks::largest(rate);
}

}  // namespace tumult
