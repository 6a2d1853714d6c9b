// Opacities, walls, and the law that gives each face its flux.
#include "physics/radiation/coupling/kernels.hpp"
#include "solvers/grid_loops.hpp"

namespace tumult {
namespace {

// A larger coupling changes nothing that rounding could show, but would drown the rest of a cell's
// equation.
constexpr double most_coupling = 1e13;

struct CellOpacity {
  double total, absorption;
};

TUMULT_INLINE CellOpacity opacity_of(const MatterView& matter, const OpacityRules& rules, int b,
                                     const Int3& cell, double t, int g) {
  if (rules.limits.prescribed) {
    const double sigma = rules.limits.given.coefficient(matter.density(b, cell));
    return {sigma, sigma};
  }
  const auto mixed = [&](DeviceSpan<const Opacity> models, Averaging mean) {
    return matter.coefficient(models, b, cell, t, g, mean, rules.limits);
  };
  const double rosseland = mixed(rules.absorption, Averaging::rosseland);
  return {rosseland + mixed(rules.scattering, Averaging::rosseland),
          rules.mean == Averaging::rosseland ? rosseland : mixed(rules.absorption, rules.mean)};
}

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

struct SetOpacities : RadiationWork {
  OpacityRules rules;

  TUMULT_INLINE void operator()(int b, const Int3& at, int n) const {
    for (int g = 0; g < spectrum.groups; ++g) {
      const CellOpacity own = opacity_of(matter, rules, b, at, cell(b, iterate_temperature, n), g);
      opacity(b, g, n) = min(own.total, 1e100);
      coupling(b, g, n) = min(c * dt * own.absorption, most_coupling);
    }
  }
};

// Beyond a wall lies the same matter, as hot as the drive if that is hotter. Otherwise a cold,
// opaque cell would never let a wave in.
struct SetWallOpacities : SetOpacities {
  int side;

  TUMULT_INLINE void operator()(int b, const Int3& ghost, int n) const {
    if (kind_of(b, side) != Link::wall) return;
    const Int3 inside = ghost + (1 - 2 * (side % 2)) * unit(side / 2);
    const double t = max(cell(b, wall_temperature, n),
                         cell(b, iterate_temperature, dot(grid.layout.strides, inside)));
    for (int g = 0; g < spectrum.groups; ++g)
      opacity(b, g, n) = min(opacity_of(matter, rules, b, inside, t, g).total, 1e100);
  }
};

struct DeriveOpacity {
  MatterView matter;
  OpacityRules rules;
  OpacityPart part;
  FieldView result;

  TUMULT_INLINE void operator()(const Loop<no_ghost>::Range& cells, int b) const {
    inner(cells, [&](auto at) {
      for (int g = 0; g < result.components; ++g) {
        const auto [total, absorption] =
            opacity_of(matter, rules, b, at.ijk, matter.temperature(b, at.ijk), g);
        result(b)(at, g) =
            static_cast<Real>(part == OpacityPart::total        ? total
                              : part == OpacityPart::absorption ? absorption
                                                                : total - absorption);
      }
    });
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
  double least_opacity;
  int axis;
  bool push;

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
    for (int g = 0; g < spectrum.groups; ++g) {
      const double low = max(opacity(b, g, below), 1e-100), high = max(opacity(b, g, n), 1e-100);
      const double sigma = 2 * low * high / (low + high),
                   memory = law == FluxLaw::p1 ? 1 / (1 + c * dt * sigma) : 0;
      const double diffusivity =
          law == FluxLaw::p1 ? c * c * dt / 3 * memory
          : law == FluxLaw::classical
              ? c / (3 * max(sigma, least_opacity))
              : limited(max(sigma, least_opacity), b, g, n, distance, kind == Link::wall);
      // At Marshak's wall, the net flux is also c / 2 times the drop from the face to the drive.
      const double speed = diffusivity / distance,
                   open = wall == Wall::marshak ? opening * c / (c + 2 * speed) : opening;
      conductance[axis](b, g, n) = open * speed;
      drift[axis](b, g, n) =
          law == FluxLaw::p1 ? open * memory * stored_flux(b).element(axis)(face, g) : 0;
      if (push) spare_faces[axis](b, g, n) = sigma / c * crossing(axis, b, g, n);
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

void set_opacities(const RadiationWork& work, const OpacityRules& rules, const FaceRules& faces) {
  for_cells("opacities", work.grid, SetOpacities{work, rules});
  for (int side = 0; side < 2 * work.grid.shape.dimensions; ++side) {
    if (faces.walls[side] == Wall::zero_flux) continue;
    for_points("wall opacities", work.grid, work.grid.blocks, ghosts_beyond(work.grid.shape, side),
               SetWallOpacities{{work, rules}, side});
  }
}

void derive_opacity(const Mesh& mesh, const MatterView& matter, const OpacityRules& rules,
                    OpacityPart part, Field result) {
  const OpacityRules plain{rules.absorption, rules.scattering, Averaging::rosseland, rules.limits};
  for (const Partition& blocks : mesh.partitions())
    Loop<no_ghost>::outer("derive opacity", mesh.space(blocks.all, Domain::entire),
                          DeriveOpacity{matter, plain, part, mesh.view(result)});
}

void find_gradients(const RadiationWork& work) {
  for_cells("gradients", work.grid, FindGradients{work});
}

void set_faces(const RadiationWork& work, const FaceRules& rules, bool push) {
  for (int axis = 0, side = 0; axis < work.grid.shape.dimensions; ++axis, side += 2)
    for_faces("radiation faces", work.grid, axis,
              SetFaces{work, rules.law, rules.walls[side], rules.walls[side + 1],
                       rules.least_opacity, axis, push});
}

}  // namespace tumult
