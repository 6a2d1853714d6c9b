// The electric field on edges, from that on the faces around them (Gardiner and Stone 2005).
#include "physics/hydro/magnetic/ranges.hpp"
#include "physics/hydro/magnetic/stage.hpp"
#include "physics/hydro/reconstruction/limiters.hpp"

namespace tumult {
namespace {

using Points = Loop<mixed_centring>;

// The flow through a face chooses the upwind cell once it crosses this part of a cell in a step.
constexpr Real decided = 1.0_r / 1024;

struct EdgeField : MagneticArguments {
  static constexpr int teams_per_processor = 8;

  TUMULT_INLINE void operator()(const Points::Range& nodes, int b) const {
    within(shape.interior(Centring::edge, 0), nodes, [&](const auto& edges) { find<0>(edges, b); });
    within(shape.interior(Centring::edge, 1), nodes, [&](const auto& edges) { find<1>(edges, b); });
    within(shape.interior(Centring::edge, 2), nodes, [&](const auto& edges) { find<2>(edges, b); });
  }

  template <int axis>
  TUMULT_INLINE void find(const Points::Range& edges, int b) const {
    constexpr int next = (axis + 1) % 3, last = (axis + 2) % 3;
    const BlockView result = electric(b).element(axis), cells = in_cells(b),
                    on_next = solved_faces(b).element(next),
                    on_last = solved_faces(b).element(last);
    if (last >= shape.dimensions || next >= shape.dimensions) {
      if (min(next, last) >= shape.dimensions) return;
      const BlockView only = next < last ? on_next : on_last;
      const int component = next < last ? Magnetic::electric_last : Magnetic::electric_next;
      return inner(edges, [&](auto at) { result(at) = only(at, component); });
    }
    const Real3 pace = (0.5_r / decided) * step_over_width(b);
    inner(edges, [&](auto at) {
      const Int3 p = at.ijk;
      const Real next_high = on_next(p, Magnetic::electric_last),
                 next_low = on_next(p - unit(last), Magnetic::electric_last),
                 last_high = on_last(p, Magnetic::electric_next),
                 last_low = on_last(p - unit(next), Magnetic::electric_next);
      // A face's field, with the change from its upwind cell to that cell's other face here.
      const auto term = [&](const BlockView& faces, int normal, const Int3& face, Real own,
                            Real other_below, Real other_above) {
        const Int3 cell_below = face - unit(normal);
        const Real below = other_below - cells(cell_below, axis),
                   above = other_above - cells(face, axis),
                   crossed = pace[normal] * faces(face, Magnetic::mass) *
                             min(cells(cell_below, Magnetic::inverse_density),
                                 cells(face, Magnetic::inverse_density));
        return own + (0.5_r * (below + above) + min(max(crossed, -0.5_r), 0.5_r) * (below - above));
      };
      result(at) = 0.25_r * ((term(on_next, next, p, next_high, last_low, last_high) +
                              term(on_next, next, p - unit(last), next_low, last_low, last_high)) +
                             (term(on_last, last, p, last_high, next_low, next_high) +
                              term(on_last, last, p - unit(next), last_low, next_low, next_high)));
    });
  }
};

// A conducting wall has no electric field along it, and passes no energy. It holds the lines that
// enter it, so that matter that slips along it sends an Alfven wave back.
struct ConductingWall : MagneticArguments {
  int side;

  TUMULT_INLINE void operator()(const Points::Range& points, int b) const {
    const int axis = side / 2, plane = walls.plane(side, shape, info[b].geometry);
    if (plane < 0) return;
    const BlockView faces = solved_faces(b).element(axis);
    inner(points, [&](auto at) {
      const Int3 face = at.ijk + plane * unit(axis), cell = face - side % 2 * unit(axis);
      electric(b).element((axis + 1) % 3)(face) = electric(b).element((axis + 2) % 3)(face) = 0;
      const Real normal = field_in(b).element(axis)(face);
      if (normal == 0) return;
      const Real grip = (side % 2 == 0 ? -1 : 1) * abs(normal) / sqrt(in.density(b, cell));
      faces(face, Magnetic::energy) = 0;
      for (int c = 0; c < 3; ++c) {
        if (c != axis) faces(face, Magnetic::momentum + c) += grip * in.fluid.momentum(b)(cell, c);
      }
    });
  }
};

// The axis has no area, so nothing would stop a ring that its hoop stress drives onto it. It gets
// the pressure that the speed of the matter there would raise at a wall; with minmod, that never
// speeds the ring up. It also bears the pinch of a current that is narrower than the first ring:
// that ring cannot shrink, so its field cannot pay for the work. A field B that falls as 1 / r
// pulls by its hoop stress B^2, and by the pressure B^2 / 8 on an outer face of twice the mean
// area. Both parts vanish in smooth flow, where v and B are proportional to r.
struct AxisPressure : MagneticArguments {
  TUMULT_INLINE void operator()(const Points::Range& points, int b) const {
    if (info[b].geometry.radial.first != 0) return;
    inner(points, [&](auto at) {
      const Int3 cell = at.ijk, beyond = cell + unit(0);
      const Mechanics own = mechanics_of(in, b, cell);
      const Real v = own.inverse_density * in.fluid.momentum(b)(cell),
                 rise = in.fluid.momentum(b)(beyond) / in.density(b, beyond) - v,
                 on_axis = v - half_slope(2 * v, rise, 1.0_r),
                 fast = sqrt((own.modulus + 2 * field(b).energy(cell)) * own.inverse_density);
      const Real first = field(b).centred(2, cell), smooth = field(b).centred(2, beyond) / 3,
                 pinch = 1.25_r * max(first * first - smooth * smooth, 0.0_r);
      solved_faces(b)(cell, Magnetic::axis_pressure) =
          pinch - on_axis * (fast + max(-on_axis, 0.0_r)) / own.inverse_density;
    });
  }
};

}  // namespace

void find_electric_field(const MagneticArguments& arguments, const IndexSpace& blocks) {
  IndexSpace nodes = blocks;
  nodes.box = arguments.shape.interior(Centring::node);
  Points::outer("electric field", nodes, EdgeField{arguments});
  for (const int side : IdSet{arguments.walls.sides}) {
    IndexSpace plane = nodes;
    plane.box.hi[side / 2] = 1;
    Points::outer("conducting wall", plane, ConductingWall{arguments, side});
    if (side == 0 && arguments.has_axis)
      Points::outer("axis pressure", plane, AxisPressure{arguments});
  }
}

}  // namespace tumult
