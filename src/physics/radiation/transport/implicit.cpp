// The kernels of the implicit solver: sweeps through each block, and what ties them to diffusion.
#include "physics/radiation/transport/sums.hpp"

namespace tumult {
namespace {

struct SumEnergies : TransportWork {
  Values rays;

  TUMULT_INLINE void operator()(const Rays::Range& cells, int b) const {
    for (int g = 0; g < spectrum.groups; ++g) {
      sum_directions(
          *this, cells,
          [&](int a) {
            return [own = &rays(b, g * count + a, 0)](auto at) { return own[offset_of(at)]; };
          },
          [&](auto at, Real sum) { energy(b, g, offset_of(at)) = sum; });
    }
  }
};

struct MatchFluxes : TransportWork {
  Values rays;
  int axis;

  TUMULT_INLINE void operator()(const Rays::Range& faces, int b) const {
    const int step = grid.layout.strides[axis];
    const Values open = openings[axis], plain = conductance[axis], rest = drift[axis];
    for (int g = 0; g < spectrum.groups; ++g) {
      const auto flux = [&](int a) {
        const double cosine = directions[a].n[axis];
        return [cosine, upwind = &rays(b, g * count + a, cosine > 0 ? -step : 0)](auto at) {
          return cosine * upwind[offset_of(at)];
        };
      };
      sum_directions(*this, faces, flux, [&](auto at, Real sum) {
        const int n = offset_of(at), side = side_of(axis, at.ijk);
        const bool closed = kind_of(b, side) == Link::wall && walls[side] == Incoming::reflected;
        const double flow = c * dt * open(b, g, n) * sum;
        // What leaves by a wall that copies is taken to be in proportion to the cell's energy.
        if (kind_of(b, side) == Link::wall && walls[side] == Incoming::copied) {
          const double leaving = side % 2 == 0 ? -flow : flow,
                       held = energy(b, g, n - side % 2 * step);
          plain(b, g, n) = min(leaving, held) > 0 ? min(leaving / held, c * dt * open(b, g, n)) : 0;
        }
        rest(b, g, n) =
            closed ? 0 : flow - plain(b, g, n) * (energy(b, g, n - step) - energy(b, g, n));
      });
    }
  }
};

// A drive stays as it is.
struct ShiftGhosts : TransportWork {
  Values rays, change;
  int side;

  TUMULT_INLINE void operator()(const Rays::Range& ghosts, int b) const {
    const bool wall = kind_of(b, side) == Link::wall;
    if (wall && walls[side] != Incoming::reflected) return;
    const int axis = side / 2, inwards = 1 - 2 * (side % 2);
    for (int k = 0; k < count * spectrum.groups; ++k) {
      if (inwards * directions[k % count].n[axis] <= 0) continue;
      const double* gain = &change(b, k / count, wall ? inwards * grid.layout.strides[axis] : 0);
      double* own = &rays(b, k, 0);
      inner(ghosts, [&](auto at) {
        const int n = offset_of(at);
        own[n] = max(own[n] + gain[n], min(own[n], 0.0));
      });
    }
  }
};

struct SetTerms : TransportWork {
  bool own_temperature;

  TUMULT_INLINE void operator()(int b, const Int3& at, int n) const {
    const double volume = geometry(b).volume(at), inertia = volume / (c * dt);
    spare(b, 0, n) = inertia;
    for_each_source(b, at, n, own_temperature, energy, [&](int g, double source) {
      term(source_function, b, g, n) = source;
      term(held, b, g, n) = inertia + volume * opacity(b, g, n);
      term(emitted, b, g, n) =
          inertia * (start(b, g, n) - stored_energy(b)(at, g)) + volume * opacity(b, g, n) * source;
    });
  }
};

// One thread takes a chain of directions downwind through a whole block.
template <int dimensions>
struct Sweep : TransportWork {
  Values rays;

  // Along one axis, for one direction.
  struct Passage {
    double cosine;
    const double *inlet, *outlet;
    int back;  // the offset of the cell upwind
    int first, step;
    bool copies;  // the first cell takes from itself
  };

  TUMULT_INLINE Passage passage(int b, int g, const Direction& ray, int axis) const {
    if (axis >= dimensions) return {0, nullptr, nullptr, 0, 0, 1, false};
    const int high = ray.n[axis] > 0 ? 0 : 1, stride = grid.layout.strides[axis],
              side = 2 * axis + high;
    return {abs(ray.n[axis]),
            &openings[axis](b, g, high * stride),
            &openings[axis](b, g, (1 - high) * stride),
            (2 * high - 1) * stride,
            high * (grid.shape.cells[axis] - 1),
            1 - 2 * high,
            kind_of(b, side) == Link::wall && walls[side] == Incoming::copied};
  }

  TUMULT_INLINE void follow(int b, int g, int a) const {
    const Direction ray = directions[a];
    const Passage x = passage(b, g, ray, 0), y = passage(b, g, ray, 1), z = passage(b, g, ray, 2);
    double* own = &rays(b, g * count + a, 0);
    const double *before = a % chain > 0 ? own - rays.size : own, *inertia = &spare(b, 0, 0),
                 *cell_term = &term(turning, b, g, 0);
    const BlockView old = stored(b);
    for_each_point(grid.shape.interior(), [&](const Int3& taken) {
      const Int3 at{x.first + x.step * taken.x, y.first + y.step * taken.y,
                    z.first + z.step * taken.z};
      const int n = dot(grid.layout.strides, at);
      const auto of = [&](CellTerm which) { return cell_term[which * terms.size + n]; };
      double in = ray.turn_in * of(turning), out = ray.turn_out * of(turning),
             gain = in * before[n];
      const auto pass = [&](const Passage& along, int cells_passed) {
        const double rate = along.cosine * along.inlet[n];
        const bool itself = along.copies && cells_passed == 0;
        out += along.cosine * along.outlet[n] - (itself ? rate : 0);
        in += itself ? 0 : rate;
        return itself ? 0 : rate * own[n + along.back];
      };
      if (of(all_matt) > 0) {
        for (int axis = 0; axis < dimensions; ++axis) {
          const int inlet = 2 * axis + (ray.n[axis] > 0 ? 0 : 1);
          const double cosine = abs(ray.n[axis]), rate = cosine * surface(matt, b, inlet, g, n);
          out += cosine * surface(matt, b, inlet ^ 1, g, n);
          in += rate;
          if (rate > 0) gain += rate * surface(reflected, b, inlet, g, n);
        }
      }
      if constexpr (dimensions > 2) gain += pass(z, taken.z);
      if constexpr (dimensions > 1) gain += pass(y, taken.y);
      const double newest = pass(x, taken.x);
      gain += inertia[n] * old(at, g * count + a) + of(emitted) + of(source_function) * (out - in);
      own[n] = (gain + newest) * (1 / (of(held) + out));
    });
  }

  TUMULT_INLINE void operator()(std::int64_t thread) const {
    const int chains = count / chain, each = chains * spectrum.groups;
    const int b = static_cast<int>(thread / each), own = static_cast<int>(thread % each);
    for (int link = 0; link < chain; ++link) follow(b, own / chains, own % chains * chain + link);
  }
};

struct WeighDifference : TransportWork {
  Values values, subtracted;

  TUMULT_INLINE void operator()(int b, const Int3& at, int n) const {
    for (int g = 0; g < spectrum.groups; ++g)
      spare(b, g, n) = geometry(b).volume(at) *
                       (values(b, g, n) - (subtracted.data == nullptr ? 0 : subtracted(b, g, n)));
  }
};

}  // namespace

void sum_energies(const TransportWork& work, const Values& rays) {
  for_ranges("sum energies", work.grid, work.grid.shape.interior(), 1, SumEnergies{work, rays});
}

void match_fluxes(const TransportWork& work, const Values& rays) {
  for (int axis = 0; axis < work.grid.shape.dimensions; ++axis)
    for_ranges("match fluxes", work.grid, work.grid.shape.interior(Centring::face, axis), 1,
               MatchFluxes{work, rays, axis});
}

void sweep_blocks(const TransportWork& work, const Values& rays, const Values& change,
                  bool own_temperature) {
  const int dimensions = work.grid.shape.dimensions;
  for (int side = 0; side < 2 * dimensions; ++side)
    for_ranges("shift ghosts", work.grid, ghosts_beyond(work.grid.shape, side), 0,
               ShiftGhosts{work, rays, change, side});
  keep_reflections(work, rays, change);
  for_cells("transport terms", work.grid, SetTerms{work, own_temperature});
  const std::int64_t threads =
      std::int64_t{work.grid.blocks} * work.spectrum.groups * (work.count / work.chain);
  if (dimensions == 1) par_for("sweep", threads, Sweep<1>{work, rays});
  if (dimensions == 2) par_for("sweep", threads, Sweep<2>{work, rays});
  if (dimensions == 3) par_for("sweep", threads, Sweep<3>{work, rays});
}

void weigh_difference(const TransportWork& work, const Values& values, const Values& subtracted) {
  for_cells("weigh difference", work.grid, WeighDifference{work, values, subtracted});
}

}  // namespace tumult
