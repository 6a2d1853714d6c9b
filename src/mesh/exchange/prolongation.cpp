#include "mesh/exchange/prolongation.hpp"

#include "exec/box_loop.hpp"

namespace tumult {
namespace {

// The value a quarter of a coarse cell away, with minmod slopes along the axes where `sloped` is 1.
TUMULT_INLINE Real limited(const BlockView& q, int c, const Int3& point, const Int3& sloped,
                           const Real3& side) {
  const Real centre = q(point, c);
  Real3 slope{};
  for (int axis = 0; axis < 3; ++axis) {
    if (sloped[axis] == 0) continue;
    slope[axis] =
        0.25_r * minmod(centre - q(point - unit(axis), c), q(point + unit(axis), c) - centre);
  }
  return centre + dot(slope, side);
}

// Along a staggered axis a fine point lies on a coarse one, or halfway to the next.
TUMULT_INLINE Real prolonged(const BlockView& q, int c, const Int3& parent, const Int3& between,
                             const Int3& sloped, const Real3& side) {
  if (between == Int3{}) return limited(q, c, parent, sloped, side);
  const auto at = [&](int x, int y, int z) {
    return limited(q, c, parent + between * Int3{x, y, z}, sloped, side);
  };
  const auto plane = [&](int z) {
    return (at(0, 0, z) + at(1, 1, z)) + (at(1, 0, z) + at(0, 1, z));
  };
  return 0.125_r * (plane(0) + plane(1));
}

struct ProlongKernel {
  Shape shape;
  DeviceSpan<const Prolong> prolongs;
  DeviceSpan<const Field> fields;
  int field_count;
  Pack pack;

  TUMULT_INLINE void operator()(const BoxLoop<>::Range& range, int n) const {
    const Prolong job = prolongs[n];
    const Int3 stagger = shape.stagger(job.centring, job.element), first = job.parents().lo;
    for (int f = 0; f < field_count; ++f) {
      const FieldView& view = pack.view(fields[f]);
      if (view.centring != job.centring || view.prolongation == Prolongation::own) continue;
      const Int3 sloped =
          view.prolongation == Prolongation::minmod ? shape.used() - stagger : Int3{};
      for (const int id : pack.ids_of(view, job.block)) {
        const BlockView fine = view(job.block, id).element(job.element);
        const BlockView coarse =
            pack.view(fields[f], Part::coarse)(job.block, id).element(job.element);
        inner(range, [&](auto at) {
          const Int3 parent = first + at.ijk;
          for_each_child(shape, job.radial, parent, [&](const Int3& child, const Real3& side) {
            if (intersection(job.box, {child, child + Int3{1, 1, 1}}).empty()) return;
            for (int c = 0; c < view.components; ++c) {
              fine(child, c) =
                  prolonged(coarse, c, parent, stagger * (child - 2 * parent), sloped, side);
            }
          });
        });
      }
    }
  }
};

}  // namespace

void apply_prolongs(const ProlongList& list, const Shape& shape, const FieldList& fields,
                    const Pack& pack) {
  BoxLoop<>::outer("prolong", list.boxes(),
                   ProlongKernel{shape, list.jobs(), fields.device(), fields.size(), pack});
}

}  // namespace tumult
