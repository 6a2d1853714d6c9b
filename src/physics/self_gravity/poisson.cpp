#include "physics/self_gravity/poisson.hpp"

#include "solvers/grid_loops.hpp"

namespace tumult {
namespace {

constexpr int most_passes = 8;

// The screened potential only gives the values on the sides, whose truncation error is larger.
constexpr double screened_tolerance = 1e-6;

// A residual is lost in rounding once it is this part of the terms that make it up.
constexpr double rounding = 4 * std::numeric_limits<double>::epsilon();

// If no side holds the potential, a constant can be added to it. So the system for corrections gets
// a sink, of this over the square of the mesh's length. The residual has none, so it does no harm.
constexpr double pinning = 1e-8;

struct SetConductances {
  GridView view;
  Faces conductance;
  unsigned held_sides;

  TUMULT_INLINE void operator()(const Strip& at, int axis) const {
    Lanes nearness = select(view.meets_along(Link::coarser, at, axis), 1 / 1.5, 1);
    for (int side = 2 * axis; side < 2 * axis + 2; ++side)
      nearness = select(view.meets(Link::wall, at, side), 2 * (held_sides >> side & 1), nearness);
    conductance[axis].set(at, 0, nearness * view.area(at, axis) / view.width(at, axis));
  }
};

struct SetVolumes {
  GridView view;
  Values volume, sink;
  double sink_per_volume;

  TUMULT_INLINE void operator()(const Strip& at) const {
    volume.set(at, 0, view.volume(at));
    sink.set(at, 0, sink_per_volume * view.volume(at));
  }
};

// Leaves in `potential` only what the sides add to the screened one.
struct Load {
  HeavyMatter matter;
  FieldView guess;
  Values volume, mass, potential, screened;
  bool screens;

  TUMULT_INLINE void operator()(const Strip& at) const {
    const Lanes own = screens ? read(guess(at.b), at, GravityState::screened) : 0;
    mass.set(at, 0, matter.density(at) * volume(at));
    screened.set(at, 0, own);
    potential.set(at, 0, read(guess(at.b), at, GravityState::potential) - own);
  }
};

struct Add {
  Values to, from;

  TUMULT_INLINE void operator()(const Strip& at) const { to.add(at, 0, from(at)); }
};

// Beyond a side that holds the potential, the ghost has the value on the side itself.
struct FindResidual {
  Grid grid;
  Faces conductance;
  Values volume, mass, potential;
  double four_pi_g, mean_density;
  Values residual, source, terms;

  TUMULT_INLINE void operator()(const Strip& at) const {
    const Lanes own = potential(at), pull = four_pi_g * (mass(at) - mean_density * volume(at));
    Lanes inflow = 0, faces = 0;
    for (int axis = 0; axis < grid.shape.dimensions; ++axis) {
      const int step = grid.stride(axis);
      const Lanes low = conductance[axis](at), high = conductance[axis](at, 0, step);
      inflow += low * (potential(at, 0, -step) - own) + high * (potential(at, 0, step) - own);
      faces += low + high;
    }
    residual.set(at, 0, inflow - pull);
    source.set(at, 0, pull);
    terms.set(at, 0, faces * abs(own) + four_pi_g * mass(at));
  }
};

// A cell's acceleration is the mean of those on its two faces.
struct Pull {
  GridView view;
  Faces conductance;
  Values potential;

  TUMULT_INLINE Lanes along(const Strip& at, int axis) const {
    if (axis >= view.dimensions()) return 0;
    const int step = view.grid.stride(axis);
    const auto slope = [&](int high) {
      const Lanes area = view.area(at, axis, high),
                  rise = potential(at, 0, high * step) - potential(at, 0, (high - 1) * step);
      return select(area > 0, conductance[axis](at, 0, high * step) * rise / area, 0);
    };
    return -0.5 * (slope(0) + slope(1));
  }
};

struct FindForces : Pull {
  Values mass;
  Faces force;

  TUMULT_INLINE void operator()(const Strip& at) const {
    for (int axis = 0; axis < 3; ++axis) force[axis].set(at, 0, mass(at) * along(at, axis));
  }
};

struct Store : Pull {
  Values screened;
  Position drift;
  double level;
  FieldView state;

  TUMULT_INLINE void operator()(const Strip& at) const {
    const BlockView out = state(at.b);
    for (int axis = 0; axis < 3; ++axis) write(out, at, axis, along(at, axis) - drift[axis]);
    write(out, at, GravityState::potential, potential(at) - level);
    write(out, at, GravityState::screened, screened(at));
  }
};

}  // namespace

void Poisson::fit(const Mesh& mesh) {
  if (generation_ == mesh.generation()) return;
  solver_.set_mesh(mesh);
  for (Values* view :
       {&volume_, &mass_, &potential_, &screened_, &amounts_.x, &amounts_.y, &amounts_.z})
    arrays_.add(*view, grid(), 1);
  ranks::together([&] {
    arrays_.allocate();
    if (!isolated_ && params_.sides.any(GravitySide::isolated))
      isolated_.emplace(mesh.spec(), params_);
  });
  unsigned held_sides = 0;
  for (int side = 0; side < 6; ++side) held_sides |= params_.sides.is_held(side) ? 1U << side : 0;
  const System& system = solver_.system();
  const double length = mesh.spec().length();
  for_faces("gravity: faces", grid(),
            SetConductances{solver_.view(mesh), system.conductance, held_sides});
  solver_.sides().reconcile(grid(), system.conductance);
  for_cells("gravity: volumes", grid(),
            SetVolumes{solver_.view(mesh), volume_, system.sink,
                       is_singular() ? pinning / (length * length) : 0});
  total_volume_ = solver_.sum().total(grid(), volume_);
  generation_ = mesh.generation();
}

// Each solve makes its own coarse levels, so that a resumed run takes the very same iterations.
void Poisson::converge(const Values& potential, double tolerance, Outcome& outcome) {
  const System& system = solver_.system();
  const Values &source = amounts_.x, &terms = amounts_.y;
  const FindResidual find{grid(),
                          system.conductance,
                          volume_,
                          mass_,
                          potential,
                          params_.four_pi_g,
                          is_singular() ? total_mass_ / total_volume_ : 0,
                          system.right,
                          source,
                          terms};
  for (int pass = 0; pass < most_passes; ++pass) {
    solver_.sides().fill_ghosts(grid(), potential, system.conductance);
    for_cells("gravity: residual", grid(), find);
    const auto [rr, ss, tt] = solver_.sum()(
        grid(), 1,
        std::array<Product, 3>{{{system.right, system.right}, {source, source}, {terms, terms}}});
    const double residual = sqrt(rr), enough = max(tolerance * sqrt(ss), rounding * sqrt(tt));
    outcome.residual = ss > 0 ? residual / sqrt(ss) : 0;
    if (!std::isfinite(residual)) break;
    if (residual <= enough) return;
    const Solver::Outcome solved = solver_.solve({residual, max(0.9 * enough, 1e-12 * residual)});
    outcome.iterations += solved.iterations;
    if (!solved.converged) break;
    for_cells("gravity: correct", grid(), Add{potential, solver_.solution()});
  }
  outcome.converged = false;
}

Position Poisson::per_mass() {
  if (params_.balanced == std::array<bool, 3>{} || !(total_mass_ > 0)) return {};
  const std::array<double, 3> totals =
      solver_.sum()(grid(), 1, std::array<Product, 3>{{{amounts_.x}, {amounts_.y}, {amounts_.z}}});
  Position mean{};
  for (int axis = 0; axis < 3; ++axis)
    mean[axis] = params_.balanced[axis] ? totals[axis] / total_mass_ : 0;
  return mean;
}

// Where levels meet, and on isolated sides, truncation leaves the matter a small net force on
// itself. That is taken away as a uniform acceleration, which disturbs no cell however light.
Poisson::Outcome Poisson::solve(const Mesh& mesh, Part guess) {
  fit(mesh);
  const GridView view = solver_.view(mesh);
  const Faces& conductance = solver_.system().conductance;
  for_cells("gravity: load", grid(),
            Load{{fluid_.view(mesh, mesh.current()), params_.heavy},
                 mesh.view(state_, guess),
                 volume_,
                 mass_,
                 potential_,
                 screened_,
                 isolated_.has_value()});
  total_mass_ = solver_.sum().total(grid(), mass_);
  if (total_mass_ == 0) {
    for (const Values& values : {potential_, screened_}) scale_values(grid(), values, 0, values);
  }
  Outcome outcome;
  if (isolated_) {
    converge(screened_, max(params_.tolerance, screened_tolerance), outcome);
    if (!outcome.converged) return outcome;
    outcome.crowding =
        isolated_->fill(view, conductance, screened_, params_.four_pi_g * total_mass_, potential_);
    for_cells("gravity: correct", grid(), Add{potential_, screened_});
  }
  converge(potential_, params_.tolerance, outcome);
  if (!outcome.converged) return outcome;
  const double level =
      is_singular()
          ? solver_.sum()(grid(), 1, std::array{Product{potential_, volume_}})[0] / total_volume_
          : 0;
  const Pull pull{view, conductance, potential_};
  for_cells("gravity: forces", grid(), FindForces{pull, mass_, amounts_});
  for_cells("gravity: store", grid(), Store{pull, screened_, per_mass(), level, mesh.view(state_)});
  return outcome;
}

}  // namespace tumult
