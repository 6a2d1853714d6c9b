// Intensities between the mesh's field and the solver's arrays; and faces and walls.
#include "physics/radiation/transport/sums.hpp"

namespace tumult {
namespace {

// These take each component of a block for a block of its own.
struct PerRay : TransportWork {
  Values rays;

  TUMULT_INLINE int components() const { return count * spectrum.groups; }
};

struct Load : PerRay {
  TUMULT_INLINE void operator()(int ray, const Int3& at, int n) const {
    const int b = ray / components(), k = ray % components();
    rays(b, k, n) = stored(b)(at, k);
  }
};

// A gain is shared evenly and a loss in proportion, so that nothing turns negative.
struct Store : PerRay {
  bool rescale;
  double factor;

  TUMULT_INLINE void operator()(int ray, const Int3& at, int n) const {
    const int b = ray / components(), k = ray % components();
    double value = rays(b, k, n);
    if (rescale) {
      const double wanted = factor * max(start(b, k / count, n), 0.0),
                   found = energy(b, k / count, n);
      value = found <= 0        ? wanted
              : wanted >= found ? value + (wanted - found)
                                : value * (wanted / found);
    }
    stored(b)(at, k) = static_cast<Real>(value);
  }
};

struct Spread : PerRay {
  TUMULT_INLINE void operator()(int ray, const Int3& at, int /*n*/) const {
    const int b = ray / components(), k = ray % components();
    stored(b)(at, k) = stored_energy(b)(at, k / count);
  }
};

struct SumStored : TransportWork {
  TUMULT_INLINE void operator()(const Rays::Range& cells, int b) const {
    const BlockView rays = stored(b), energies = stored_energy(b);
    for (int g = 0; g < spectrum.groups; ++g) {
      sum_directions(
          *this, cells,
          [&](int a) { return [&rays, k = g * count + a](auto at) { return rays(at.ijk, k); }; },
          [&](auto at, Real sum) { energies(at.ijk, g) = sum; });
    }
  }
};

struct SetOpenings : TransportWork {
  int axis;

  TUMULT_INLINE void operator()(int b, const Int3& face, int n) const {
    const int side = side_of(axis, face);
    const Link::Kind kind = kind_of(b, side);
    const bool wall = kind == Link::wall, driven = wall && walls[side] == Incoming::driven;
    const double area = geometry(b).area(axis, face),
                 distance = geometry(b).width[axis] * (driven                  ? 0.5
                                                       : kind == Link::coarser ? 1.5
                                                                               : 1);
    for (int g = 0; g < spectrum.groups; ++g) {
      // Taking the upwind side already gives a bare surface its resistance.
      auto [low, high] = halves_of(b, g, axis, face, n);
      const bool surrounded = driven && beyond[side] > 0;
      if (surrounded)
        (side % 2 == 0 ? high : low) +=
            bare_surface + beyond[side] * opacity(b, g, n - side % 2 * grid.layout.strides[axis]);
      const double depth =
          wall && !driven ? 2 * (low + high) : (low + high) - min(abs(low - high), bare_surface);
      const double sigma = (surrounded ? depth : max(depth, low + high)) / distance,
                   uneven = wall && !driven ? 0 : abs(low - high) / max(low + high, 1e-100),
                   open = driven && open_walls && !surrounded
                              ? 1
                              : passed(axis, depth, uneven * uneven);
      const double upwind = half_range[axis] * open;
      openings[axis](b, g, n) = open * area;
      conductance[axis](b, g, n) =
          c * dt * area *
          (driven ? upwind * (1 + 1 / (1 + sigma * distance))
           : wall ? 0
                  : upwind + open * open / (3 * distance * (sigma + 1 / (c * dt))));
    }
  }
};

struct SetTurning : TransportWork {
  TUMULT_INLINE void operator()(int b, const Int3& at, int n) const {
    const double low = geometry(b).area(0, at), high = geometry(b).area(0, at + unit(0));
    for (int g = 0; g < spectrum.groups; ++g)
      term(turning, b, g, n) = (high - low) / (high + low) *
                               ((openings.x(b, g, n) + surface(matt, b, 0, g, n)) +
                                (openings.x(b, g, n + 1) + surface(matt, b, 1, g, n)));
  }
};

struct SetSpectrum : TransportWork {
  int side;
  const double* energies;

  TUMULT_INLINE void operator()(int b, const Int3& /*ghost*/, int n) const {
    if (kind_of(b, side) != Link::wall) return;
    double sum = 0;
    for (int g = 0; g < spectrum.groups; ++g) sum += energy(b, g, n) = energies[g];
    cell(b, wall_temperature, n) = sqrt(sqrt(sum / spectrum.a));
  }
};

struct FillWall : PerRay {
  int side;

  TUMULT_INLINE void operator()(const Rays::Range& ghosts, int b) const {
    if (kind_of(b, side) != Link::wall) return;
    const int inwards = (1 - 2 * (side % 2)) * grid.layout.strides[side / 2];
    for (int k = 0; k < components(); ++k) {
      const int g = k / count, image = g * count + directions[k % count].mirrors[side / 2];
      const double* from = walls[side] == Incoming::driven   ? &energy(b, g, 0)
                           : walls[side] == Incoming::copied ? &rays(b, k, inwards)
                                                             : &rays(b, image, inwards);
      inner(ghosts, [&](auto at) { rays(b, k, offset_of(at)) = from[offset_of(at)]; });
    }
  }
};

template <class Body>
void for_rays(const char* label, const TransportWork& work, const Body& body) {
  for_values(label, work.grid, work.count * work.spectrum.groups, body);
}

}  // namespace

void load_intensities(const TransportWork& work, const Values& rays) {
  for_rays("load intensities", work, Load{{work, rays}});
}

void store_intensities(const TransportWork& work, const Values& rays, bool rescale, double factor) {
  for_rays("store intensities", work, Store{{work, rays}, rescale, factor});
}

void spread_energies(const TransportWork& work) {
  for_rays("spread energies", work, Spread{{work, {}}});
}

void sum_stored_intensities(const TransportWork& work) {
  for_ranges("sum intensities", work.grid, work.grid.shape.interior(), 1, SumStored{work});
}

void set_openings(const TransportWork& work) {
  for (int axis = 0; axis < work.grid.shape.dimensions; ++axis)
    for_faces("openings", work.grid, axis, SetOpenings{work, axis});
}

void set_turning(const TransportWork& work) { for_cells("turning", work.grid, SetTurning{work}); }

void set_spectrum(const TransportWork& work, int side, const double* energies) {
  for_points("drive's spectrum", work.grid, work.grid.blocks, ghosts_beyond(work.grid.shape, side),
             SetSpectrum{work, side, energies});
}

void fill_walls(const TransportWork& work, const Values& rays) {
  for (int side = 0; side < 2 * work.grid.shape.dimensions; ++side)
    for_ranges("fill wall", work.grid, ghosts_beyond(work.grid.shape, side), 0,
               FillWall{{work, rays}, side});
}

}  // namespace tumult
