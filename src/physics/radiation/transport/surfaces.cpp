// A cell beside much thicker matter loses its rays as freely as in its own. What the face does not
// pass comes back from it evenly in all directions, as from a matt surface.
#include "physics/radiation/transport/sums.hpp"

namespace tumult {
namespace {

// A face starts to count as a surface at this ratio of its depth to the cell's. Between levels, the
// ratio is 1.5.
constexpr double least_contrast = 1.6;

struct FindSurfaces : TransportWork {
  TUMULT_INLINE double matt_area(int b, int g, const Int3& at, int n, int side) const {
    const int axis = side / 2;
    const double area = geometry(b).area(axis, at + side % 2 * unit(axis)),
                 opening = openings[axis](b, g, n + side % 2 * grid.layout.strides[axis]),
                 own = passed(axis, opacity(b, g, n) * geometry(b).width[axis]);
    if (!(opening < own * area)) return 0;
    const double face = opening / area,
                 excess = (1 / face - face) - least_contrast * (1 / own - own);
    return excess > 0 ? (own * area - opening) * (excess / max(excess, 1 / own - own)) : 0;
  }

  TUMULT_INLINE void operator()(int b, const Int3& at, int n) const {
    for (int g = 0; g < spectrum.groups; ++g) {
      double sum = 0;
      for (int side = 0; side < 2 * grid.shape.dimensions; ++side)
        sum += surface(matt, b, side, g, n) = matt_area(b, g, at, n, side);
      term(all_matt, b, g, n) = sum;
    }
  }
};

struct Reflect : TransportWork {
  Values from;

  TUMULT_INLINE double towards(int side, int a) const {
    return (2 * (side % 2) - 1) * directions[a].n[side / 2];
  }

  // body(side, group, the intensity that comes back)
  template <class Body>
  TUMULT_INLINE void for_each_surface(int b, int n, const Body& body) const {
    for (int g = 0; g < spectrum.groups; ++g) {
      if (term(all_matt, b, g, n) == 0) continue;
      for (int side = 0; side < 2 * grid.shape.dimensions; ++side) {
        if (surface(matt, b, side, g, n) == 0) continue;
        double flux = 0;
        for (int a = 0; a < count; ++a)
          flux += directions[a].weight * max(towards(side, a), 0.0) * from(b, g * count + a, n);
        body(side, g, flux / half_range[side / 2]);
      }
    }
  }
};

struct KeepReflections : Reflect {
  Values change;

  TUMULT_INLINE void operator()(int b, const Int3& /*at*/, int n) const {
    for_each_surface(b, n, [&](int side, int g, double back) {
      surface(reflected, b, side, g, n) = back + change(b, g, n);
    });
  }
};

struct AddReflections : Reflect {
  Values to;
  double weight;

  TUMULT_INLINE void operator()(int b, const Int3& at, int n) const {
    for_each_surface(b, n, [&](int side, int g, double back) {
      const double rate = weight * c * dt * surface(matt, b, side, g, n) / geometry(b).volume(at);
      for (int a = 0; a < count; ++a) {
        const double cosine = towards(side, a);
        to(b, g * count + a, n) -= rate * cosine * (cosine > 0 ? from(b, g * count + a, n) : back);
      }
    });
  }
};

}  // namespace

void find_surfaces(const TransportWork& work) {
  for_cells("find surfaces", work.grid, FindSurfaces{work});
}

void keep_reflections(const TransportWork& work, const Values& rays, const Values& change) {
  for_cells("keep reflections", work.grid, KeepReflections{{work, rays}, change});
}

void add_reflections(const TransportWork& work, const Values& from, const Values& to,
                     double weight) {
  for_cells("add reflections", work.grid, AddReflections{{work, from}, to, weight});
}

}  // namespace tumult
