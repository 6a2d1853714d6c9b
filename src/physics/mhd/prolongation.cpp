#include "exec/box_loop.hpp"
#include "physics/mhd/kernels.hpp"

namespace tumult {
namespace {

// The fine faces of one block, as the flux through each.
struct FineFaces {
  BlockView faces;
  Int3 used;
  Real3 area;  // by axis, in any unit, without the radius
  Radial radial;

  TUMULT_INLINE Real area_of(int axis, const Int3& face) const {
    return area[axis] * static_cast<Real>(axis == 0 ? radial.area(face.x) : radial.volume(face.x));
  }
  TUMULT_INLINE Real flux(int axis, const Int3& face) const {
    return area_of(axis, face) * faces.element(axis)(face);
  }

  // Of a face inside the coarse cell whose first child is `first`, from those on its surface.
  TUMULT_INLINE void set_inner(int axis, const Int3& first, const Int3& face) const {
    const auto from = [&](int across) -> Real {
      if (used[across] == 0) return 0;
      const int other = 3 - axis - across;
      const auto twist = [&](int layer) {
        const Int3 low = first + layer * used[other] * unit(other), high = low + 2 * unit(across);
        return (flux(across, high + unit(axis)) + flux(across, low)) -
               (flux(across, high) + flux(across, low + unit(axis)));
      };
      const Real side = face[other] > first[other] ? 0.0625_r : -0.0625_r;
      return 0.125_r * (twist(1) + twist(0)) + side * (twist(1) - twist(0));
    };
    faces.element(axis)(face) =
        (0.5_r * (flux(axis, face - unit(axis)) + flux(axis, face + unit(axis))) +
         (from((axis + 1) % 3) + from((axis + 2) % 3))) /
        area_of(axis, face);
  }
};

Real3 areas_of(const MeshSpec& spec) {
  const Position width = spec.geometry({0, {}}).width;
  return {1, static_cast<Real>(width.x / width.y), static_cast<Real>(width.x / width.z)};
}

// A quarter of the monotonised central slope.
TUMULT_INLINE Real quarter_slope(const BlockView& q, const Int3& point, const Int3& step) {
  const Real down = q(point) - q(point - step), up = q(point + step) - q(point);
  return minmod(0.125_r * (down + up), 0.5_r * minmod(down, up));
}

// The faces on the surfaces of coarse cells come first, and those inside them in a second pass.
template <bool inside>
struct ProlongField {
  Shape shape;
  DeviceSpan<const Prolong> prolongs;
  Pack pack;
  Field field;
  Real3 area;

  TUMULT_INLINE void operator()(const BoxLoop<>::Range& range, int n) const {
    const Prolong job = prolongs[n];
    if (job.centring != Centring::face) return;
    const int axis = job.element;
    const Int3 sloped = shape.used() - shape.stagger(Centring::face, axis);
    const FineFaces fine{pack.view(field)(job.block), shape.used(), area, job.radial};
    const BlockView coarse = pack.view(field, Part::coarse)(job.block).element(axis);
    const Radial radial = axis == 1 ? job.radial : Radial{};
    inner(range, [&](auto at) {
      const Int3 parent = job.parents().lo + at.ijk;
      Real3 slope{};
      for (int along = 0; along < 3 && !inside; ++along)
        slope[along] = quarter_slope(coarse, parent, sloped * unit(along));
      for_each_child(shape, radial, parent, [&](const Int3& child, const Real3& side) {
        if (intersection(job.box, {child, child + Int3{1, 1, 1}}).empty()) return;
        if (inside != (child[axis] > 2 * parent[axis])) return;
        if constexpr (inside) {
          fine.set_inner(axis, 2 * parent, child);
        } else {
          fine.faces.element(axis)(child) = coarse(parent) + dot(slope, side);
        }
      });
    });
  }
};

struct InnerFaces {
  FieldView field, origin;
  DeviceSpan<const BlockInfo> info;
  Int3 used;
  Real3 area;

  TUMULT_INLINE void operator()(const Loop<no_ghost, Order::boiv>::Range& point, int b) const {
    const Int3 cell = point.cell, first{cell.x & ~1, cell.y & ~1, cell.z & ~1};
    if (origin(b)(cell, origin_level) > static_cast<Real>(info[b].level) - 0.5_r) return;
    const FineFaces fine{field(b), used, area, info[b].geometry.radial};
    for (int axis = 0; axis < 3; ++axis) {
      if (cell[axis] > first[axis]) fine.set_inner(axis, first, cell);
    }
  }
};

}  // namespace

ProlongationHook magnetic_prolongation(const Magnetic& magnetic, const MeshSpec& spec) {
  return {magnetic.field, [field = magnetic.field, area = areas_of(spec)](
                              const Shape& shape, const ProlongList& list, const Pack& pack) {
            BoxLoop<>::outer("prolong field", list.boxes(),
                             ProlongField<false>{shape, list.jobs(), pack, field, area});
            BoxLoop<>::outer("prolong field", list.boxes(),
                             ProlongField<true>{shape, list.jobs(), pack, field, area});
          }};
}

void fill_inner_faces(const Mesh& mesh, const Magnetic& magnetic, Field origin) {
  const InnerFaces kernel{mesh.view(magnetic.field), mesh.view(origin), mesh.info().device(),
                          mesh.shape().used(), areas_of(mesh.spec())};
  for (const Partition& blocks : mesh.partitions())
    Loop<no_ghost, Order::boiv>::outer("inner faces", mesh.space(blocks.all), kernel);
}

}  // namespace tumult
