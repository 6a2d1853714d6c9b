// Walls, and the law that gives each face its flux.
#include "physics/radiation/coupling/kernels.hpp"
#include "solvers/grid_loops.hpp"

namespace tumult {
namespace {

struct SetDrive : RadiationWork {
  int side;
  double temperature;

  TUMULT_INLINE void operator()(int b, const Int3& /*ghost*/, int n) const {
    if (kind_of(b, side) != Link::wall) return;
    if (temperature >= 0) cell(b, wall_temperature, n) = temperature;
    spectrum.for_each(cell(b, wall_temperature, n),
                      [&](int g, double emitted, double) { energy(b, g, n) = emitted; });
  }
};

// Leaves in the report's `hottest` the inverse of the least temperature.
struct FindColdest : RadiationWork {
  int side;

  TUMULT_INLINE void operator()(int b, const Int3& ghost, int /*n*/) const {
    if (kind_of(b, side) != Link::wall) return;
    tally(Max<Tally>(), &report->hottest,
          ordered_key(1 / matter.temperature(b, ghost + (1 - 2 * (side % 2)) * unit(side / 2))));
  }
};

struct FindGradients : RadiationWork {
  TUMULT_INLINE void operator()(int b, const Int3& at, int n) const {
    for (int g = 0; g < spectrum.groups; ++g) {
      double square = 0;
      for (int axis = 0; axis < grid.shape.dimensions; ++axis) {
        const int down = kind_of(b, side_of(axis, at)) == Link::wall ? 0 : 1,
                  up = kind_of(b, side_of(axis, at + unit(axis))) == Link::wall ? 0 : 1,
                  step = grid.layout.strides[axis];
        const double slope = (energy(b, g, n + up * step) - energy(b, g, n - down * step)) /
                             ((up + down) * geometry(b).width[axis]);
        square += slope * slope;
      }
      spare(b, g, n) = sqrt(square);
    }
  }
};

struct SetFaces : RadiationWork {
  FluxLaw law;
  Wall low_wall, high_wall;
  double length;
  int axis;

  // Levermore and Pomraning's limiter, in its rational form. A face has its own gradient, or the
  // smaller of its cells' if that is larger.
  TUMULT_INLINE double limited(double sigma, int b, int g, int n, double distance,
                               bool wall) const {
    const int below = n - grid.layout.strides[axis];
    const double low = max(energy(b, g, below), 0.0), high = max(energy(b, g, n), 0.0);
    const double slope =
        max(abs(high - low) / distance, wall ? 0 : min(spare(b, g, below), spare(b, g, n)));
    const double r = low + high > 0 ? min(2 * slope / (low + high), 8 / distance) : 0;
    return c * (2 * sigma + r) / (6 * sigma * sigma + r * (3 * sigma + r));
  }

  TUMULT_INLINE void operator()(int b, const Int3& face, int n) const {
    const int side = side_of(axis, face), below = n - grid.layout.strides[axis];
    const Link::Kind kind = kind_of(b, side);
    const Wall wall = kind != Link::wall ? Wall::fixed : side % 2 == 0 ? low_wall : high_wall;
    const double distance = geometry(b).width[axis] * (kind == Link::wall      ? 0.5
                                                       : kind == Link::coarser ? 1.5
                                                                               : 1);
    const double opening = wall == Wall::zero_flux ? 0 : dt * geometry(b).area(axis, face);
    // Without a floor on the opacity, diffusion through a void would be infinitely fast.
    const double least_opacity = 1e-4 / length;
    for (int g = 0; g < spectrum.groups; ++g) {
      const auto [low, high] = halves_of(b, g, axis, face, n);
      const double beyond =
          wall == Wall::open ? length * opacity(b, g, side % 2 == 0 ? n : below) : 0;
      const double sigma = ((low + high) + beyond) / distance,
                   memory = law == FluxLaw::p1 ? 1 / (1 + c * dt * sigma) : 0;
      const double diffusivity =
          law == FluxLaw::p1 ? c * c * dt / 3 * memory
          : law == FluxLaw::classical
              ? c / (3 * max(sigma, least_opacity))
              : limited(max(sigma, least_opacity), b, g, n, distance, kind == Link::wall);
      // At Marshak's wall, the net flux is also c / 2 times the drop from the face to the drive.
      const double speed = diffusivity / distance,
                   open = wall >= Wall::marshak ? opening * c / (c + 2 * speed) : opening;
      conductance[axis](b, g, n) = open * speed;
      drift[axis](b, g, n) =
          law == FluxLaw::p1 ? open * memory * stored_flux(b).element(axis)(face, g) : 0;
    }
  }
};

struct DropDrift : RadiationWork {
  int axis;
  bool all;

  TUMULT_INLINE void operator()(int b, const Int3& /*face*/, int n) const {
    for (int g = 0; g < spectrum.groups; ++g) {
      double& own = drift[axis](b, g, n);
      if (all || energy(b, g, own > 0 ? n - grid.layout.strides[axis] : n) < 0) own = 0;
    }
  }
};

}  // namespace

void drop_drift(const RadiationWork& work, bool all) {
  for (int axis = 0; axis < work.grid.shape.dimensions; ++axis)
    for_faces("drop drift", work.grid, axis, DropDrift{work, axis, all});
}

void set_drive(const RadiationWork& work, int side, double temperature) {
  for_points("drive", work.grid, work.grid.blocks, ghosts_beyond(work.grid.shape, side),
             SetDrive{work, side, temperature});
}

void find_coldest(const RadiationWork& work, int side) {
  for_points("coldest at a wall", work.grid, work.grid.blocks, ghosts_beyond(work.grid.shape, side),
             FindColdest{work, side});
}

void find_gradients(const RadiationWork& work) {
  for_cells("gradients", work.grid, FindGradients{work});
}

void set_faces(const RadiationWork& work, const FaceRules& rules) {
  for (int axis = 0, side = 0; axis < work.grid.shape.dimensions; ++axis, side += 2)
    for_faces(
        "radiation faces", work.grid, axis,
        SetFaces{work, rules.law, rules.walls[side], rules.walls[side + 1], rules.length, axis});
}

}  // namespace tumult
