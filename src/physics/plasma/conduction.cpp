#include "physics/plasma/conduction.hpp"

#include "physics/plasma/kernels.hpp"
#include "physics/plasma/largest.hpp"
#include "solvers/grid_loops.hpp"

namespace tumult {
namespace {

constexpr int most_passes = 50;
constexpr double tolerance = 1e-7;  // in a temperature

// Conductivities follow the iterate for at most so many passes, and while temperatures change by
// this much.
constexpr int passes_with_new_conductivities = 8;
constexpr double change_that_alters_conductivities = 0.01;

struct Work : PlasmaView {
  bool of_ions;
  double dt;
  Grid grid;
  DeviceSpan<const BlockInfo> info;
  DeviceSpan<const Link> links;
  Values temperature, next;  // the iterate, and what is to follow it
  Values start;              // the energy at the start of the step
  Values halves;             // a cell's conductivity towards each of its faces
  Faces conductance;
  Values sink, right;
  Tally* changes;

  TUMULT_INLINE Temperatures with(int b, const Int3& at, double t) const {
    const Temperatures stored = matter.temperatures(b, at);
    return of_ions ? Temperatures{t, stored.electrons} : Temperatures{stored.ions, t};
  }
  TUMULT_INLINE double stored(int b, const Int3& at) const {
    return of_ions ? matter.temperatures(b, at).ions : matter.temperature(b, at);
  }
  TUMULT_CALLED Heat heat(int b, const Int3& at, double t) const {
    return of_ions ? cell(b, at).heats(with(b, at, t)).ions : matter.heat(b, at, t);
  }

  TUMULT_INLINE Link::Kind kind_at(int b, int axis, const Int3& face) const {
    return face[axis] == 0                        ? links[6 * b + 2 * axis].kind
           : face[axis] == grid.shape.cells[axis] ? links[6 * b + 2 * axis + 1].kind
                                                  : Link::same;
  }
  TUMULT_INLINE double distance(int b, int axis, const Int3& face) const {
    return info[b].geometry.width[axis] * (kind_at(b, axis, face) == Link::coarser ? 1.5 : 1);
  }

  TUMULT_INLINE double outflow(int b, int n) const {
    double sum = 0;
    for (int axis = 0; axis < grid.shape.dimensions; ++axis) {
      const int step = grid.layout.strides[axis];
      const double t = temperature(b, 0, n);
      sum += conductance[axis](b, 0, n + step) * (t - temperature(b, 0, n + step)) +
             conductance[axis](b, 0, n) * (t - temperature(b, 0, n - step));
    }
    return sum;
  }

  TUMULT_INLINE void report(int slot, double change, double t) const {
    tally(Max<Tally>(), &changes[slot], ordered_key(abs(change) / (t + rules.temperature_scale)));
  }
};

// Leaves in `right` the heat by which a residual is judged. A cell that hydrodynamics left invalid
// spoils the solve, which ends at once.
struct Load : Work {
  TUMULT_INLINE void operator()(int b, const Int3& at, int n) const {
    const double t = temperature(b, 0, n) = stored(b, at);
    const Heat own = heat(b, at, t);
    start(b, 0, n) = matter.closed(b)(at, ClosedFields::modulus) > 0 ? own.energy : infinity;
    right(b, 0, n) = own.capacity * t * info[b].geometry.volume(at);
  }
};

// Each half of a face is its own cell's matter at the face's temperature. So a front can enter cold
// matter, and an insulator still insulates.
struct SetHalves : Work {
  TUMULT_INLINE void operator()(int b, const Int3& at, int n) const {
    const double t = temperature(b, 0, n);
    const auto beyond = [&](int axis, int high) {
      return kind_at(b, axis, at + high * unit(axis)) == Link::wall
                 ? t
                 : temperature(b, 0, n + (2 * high - 1) * grid.layout.strides[axis]);
    };
    Position slopes{};
    for (int axis = 0; axis < grid.shape.dimensions; ++axis)
      slopes[axis] = (beyond(axis, 1) - beyond(axis, 0)) / (2 * info[b].geometry.width[axis]);
    for (int side = 0; side < 2 * grid.shape.dimensions; ++side) {
      const int axis = side / 2, high = side % 2;
      Position gradient = slopes;
      gradient[axis] = (beyond(axis, high) - t) / distance(b, axis, at + high * unit(axis));
      halves(b, side, n) =
          min(conductivity(of_ions, b, at, with(b, at, (t + beyond(axis, high)) / 2),
                           sqrt(dot(gradient, gradient))),
              1e100);
    }
  }
};

struct SetFaces : Work {
  int axis;

  TUMULT_INLINE void operator()(int b, const Int3& face, int n) const {
    const double low = halves(b, 2 * axis + 1, n - grid.layout.strides[axis]),
                 high = halves(b, 2 * axis, n);
    const bool open = kind_at(b, axis, face) != Link::wall && min(low, high) > 0;
    conductance[axis](b, 0, n) = open
                                     ? dt * info[b].geometry.area(axis, face) /
                                           distance(b, axis, face) * (2 * low * high / (low + high))
                                     : 0;
  }
};

struct Linearise : Work {
  TUMULT_INLINE void operator()(int b, const Int3& at, int n) const {
    const double volume = info[b].geometry.volume(at);
    const Heat own = heat(b, at, temperature(b, 0, n));
    sink(b, 0, n) = volume * own.capacity;
    next(b, 0, n) = own.energy;
    right(b, 0, n) = volume * (start(b, 0, n) - own.energy) - outflow(b, n);
  }
};

// The next iterate solves the cell's own equation, with the true heat and its neighbours held.
struct TakePass : Work {
  Values change;

  TUMULT_INLINE void operator()(int b, const Int3& at, int n) const {
    const double inverse_volume = 1 / info[b].geometry.volume(at), step = change(b, 0, n);
    const double energy = next(b, 0, n) + sink(b, 0, n) * inverse_volume * step,
                 linear = temperature(b, 0, n) += step;
    double leak = 0;
    for (int axis = 0; axis < grid.shape.dimensions; ++axis)
      leak += inverse_volume *
              (conductance[axis](b, 0, n) + conductance[axis](b, 0, n + grid.layout.strides[axis]));
    const auto excess = [&](double t) {
      const Heat own = heat(b, at, t);
      return Residual{(own.energy - energy) + leak * (t - linear), own.capacity + leak};
    };
    const double t = next(b, 0, n) = rising_root(excess, rules.coldest, hottest_plasma, linear);
    report(0, step, t);
    report(1, t - linear, t);
  }
};

// Whatever the iterate, its fluxes only move energy between cells. But a cell so empty that the
// solver's residual would show in its temperature takes the solver's temperature.
struct Settle : Work {
  TUMULT_INLINE void operator()(int b, const Int3& at, int n) const {
    const double flow = -outflow(b, n) / info[b].geometry.volume(at), t = next(b, 0, n);
    const Heat own = heat(b, at, t);
    const double solved = own.energy - start(b, 0, n),
                 gain = abs(flow - solved) > 0.01 * own.capacity * (t + rules.temperature_scale)
                            ? solved
                            : flow;
    if (of_ions) matter.state.energy(b)(at) += static_cast<Real>(gain);
    if (!of_ions) matter.add_heat(b, at, gain);
    report(0, t - stored(b, at), t);
    cell(b, at).store(with(b, at, t));
  }
};

struct DiffusionRate : PlasmaView {
  DeviceSpan<const BlockInfo> info;

  TUMULT_CALLED double operator()(int b, const Int3& at) const {
    const Temperatures t = matter.temperatures(b, at);
    const PlasmaCell::Heats heats = cell(b, at).heats(t);
    const Real3 inverse = info[b].inverse_width;
    const double finest = max(inverse.x, max(inverse.y, inverse.z));
    return finest * finest *
           max(rules.electrons.on ? conductivity(false, b, at, t) / heats.electrons.capacity : 0,
               rules.ions.on ? conductivity(true, b, at, t) / heats.ions.capacity : 0);
  }
};

}  // namespace

void Conduction::fit(const Mesh& mesh) {
  if (generation_ == mesh.generation()) return;
  solver_.set_mesh(mesh);
  ranks::together([&] {
    for (GridArray* array : {&temperature_, &next_, &start_}) array->reset(solver_.grid(), 1);
    halves_.reset(solver_.grid(), 2 * mesh.shape().dimensions);
  });
  generation_ = mesh.generation();
}

// Also clears them.
std::array<double, 2> Conduction::read_changes() {
  std::vector<Tally> keys = changes_.to_vector();
  changes_.assign(std::vector<Tally>(2));
  ranks::combine(keys, ranks::Combine::max);
  return {from_ordered_key(keys[0]), from_ordered_key(keys[1])};
}

void Conduction::take(const Mesh& mesh, const PlasmaView& plasma, bool of_ions, double dt,
                      ConductionOutcome& outcome) {
  fit(mesh);
  const Grid& grid = solver_.grid();
  const BlockLevel& system = solver_.finest();
  Sides& sides = solver_.sides();
  const Work work{plasma,
                  of_ions,
                  dt,
                  grid,
                  mesh.info().device(),
                  sides.links(),
                  temperature_,
                  next_,
                  start_,
                  halves_,
                  system.conductances(),
                  system.terms().sink,
                  system.right_side(),
                  changes_.data()};
  const bool varies = (of_ions ? plasma.rules.ions : plasma.rules.electrons).varies();
  for_cells("load heat", grid, Load{work});
  double target = max(params_.absolute_tolerance, 1e-15) * solver_.norm(work.right);
  bool new_faces = true;
  for (int pass = 1; pass <= most_passes; ++pass) {
    if (new_faces) {
      sides.fill_ghosts(grid, temperature_);
      for_cells("conductivities", grid, SetHalves{work});
      sides.fill_ghosts(grid, halves_);
      for (int axis = 0; axis < grid.shape.dimensions; ++axis)
        for_faces("conductances", grid, axis, SetFaces{work, axis});
      sides.reconcile(grid, work.conductance);
    }
    sides.fill_ghosts(grid, temperature_, work.conductance);
    for_cells("linearise heat", grid, Linearise{work});
    const double residual = solver_.norm(work.right);
    if (pass == 1) target = max(target, params_.relative_tolerance * residual);
    if (!std::isfinite(residual)) {
      outcome.failure = "the equations of conduction are not finite";
      return;
    }
    solver_.prepare();
    const Solver::Outcome solved = solver_.solve(max(target, 1e-13 * residual));
    ++outcome.passes;
    outcome.iterations += solved.iterations;
    if (!solved.converged) {
      outcome.failure = "the linear solver for conduction did not converge";
      return;
    }
    for_cells("conduct", grid, TakePass{work, solver_.solution()});
    const auto [change, mismatch] = read_changes();
    new_faces = varies && pass < passes_with_new_conductivities &&
                change > change_that_alters_conductivities;
    if (new_faces || mismatch > tolerance) {
      combine_values(grid, temperature_, 0, 1, next_, 0, next_);
      continue;
    }
    sides.fill_ghosts(grid, temperature_, work.conductance);
    for_cells("settle heat", grid, Settle{work});
    outcome.temperature_change = max(outcome.temperature_change, read_changes()[0]);
    return;
  }
  outcome.failure = "Newton's method for conduction did not converge";
}

double diffusion_time(const Mesh& mesh, const PlasmaView& plasma) {
  return 1 / largest(mesh, "diffusion time", DiffusionRate{plasma, mesh.info().device()});
}

}  // namespace tumult
