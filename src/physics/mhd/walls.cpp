// The mesh mirrors the field as it does a velocity, with the normal component odd. That is made odd
// about its value on a conductor, and all signs are turned at a plane of symmetry.
#include <algorithm>

#include "exec/loops.hpp"
#include "physics/mhd/kernels.hpp"

namespace tumult {
namespace {

struct WallGhosts {
  Pack pack;
  Field field;
  int element, axis, wall;
  bool mirror;

  TUMULT_INLINE void operator()(const Loop<mixed_centring>::Range& ghosts, int b) const {
    const BlockView faces = pack.view(field)(b).element(element);
    inner(ghosts, [&](auto at) {
      faces(at) =
          mirror ? -faces(at) : faces(at) + 2 * faces(at.ijk + (wall - at.ijk[axis]) * unit(axis));
    });
  }
};

// Beyond an open radius the azimuthal field carries no current, or it would pull matter in.
struct OpenRadius {
  Pack pack;
  Field field;
  DeviceSpan<const BlockInfo> info;
  int last;  // the cell inside the side

  TUMULT_INLINE void operator()(const Loop<mixed_centring>::Range& ghosts, int b) const {
    const BlockView faces = pack.view(field)(b).element(2);
    const Radial radial = info[b].geometry.radial;
    inner(ghosts, [&](auto at) {
      faces(at) *= static_cast<Real>(min(radial.volume(last) / radial.volume(at.ijk.x), 2.0));
    });
  }
};

}  // namespace

BoundaryHook magnetic_walls(const Magnetic& magnetic, const MeshSpec& spec, unsigned mirror_sides,
                            const Mesh* const& mesh) {
  return [field = magnetic.field, walls = magnetic.conducting_sides | mirror_sides, &spec, &mesh,
          mirror_sides](const BoundaryWork& work) {
    const Shape& shape = spec.shape;
    if (std::ranges::count(work.fields.host(), field) == 0) return;
    const int axis = work.side / 2, high = work.side % 2;
    if ((walls >> work.side & 1) == 0) {
      if (axis == 0 && spec.radial_power > 0 && mesh != nullptr) {
        Loop<mixed_centring>::outer(
            "open radius", work.ghosts,
            OpenRadius{work.pack, field, mesh->info().device(), high * (shape.cells.x - 1)});
      }
      return;
    }
    const bool mirror = (mirror_sides >> work.side & 1) != 0;
    for (int element = 0; element < 3; ++element) {
      if (!mirror && element != axis) continue;
      IndexSpace ghosts = work.ghosts;
      ghosts.box = faces_beyond(shape, work.side, element);
      Loop<mixed_centring>::outer(
          "magnetic walls", ghosts,
          WallGhosts{work.pack, field, element, axis, high * shape.cells[axis], mirror});
    }
  };
}

}  // namespace tumult
