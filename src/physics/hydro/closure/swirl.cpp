#include "physics/hydro/closure/swirl.hpp"

#include "exec/loops.hpp"

namespace tumult {
namespace {

struct SlowSwirl {
  FieldView momentum, marks;
  DeviceSpan<const BlockInfo> info;

  TUMULT_INLINE void operator()(const Loop<no_ghost>::Range& cells, int b) const {
    const Radial radial = info[b].geometry.radial;
    inner(cells, [&](auto at) {
      if (marks(b)(at) == 0) return;
      const double radius = radial.first + (at.ijk.x + 0.5);
      for (int c = 3 - radial.power; c < 3; ++c)
        momentum(b)(at, c) *= static_cast<Real>(radius / (radius + 0.25));
    });
  }
};

}  // namespace

void slow_swirl(const Mesh& mesh, const Fluid& fluid, Field marks) {
  for (const Partition& blocks : mesh.partitions())
    Loop<no_ghost>::outer(
        "slow swirl", mesh.space(blocks.all),
        SlowSwirl{mesh.view(fluid.momentum), mesh.view(marks), mesh.info().device()});
}

}  // namespace tumult
