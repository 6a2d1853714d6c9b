// Where no level waits for another, a CPU takes a few blocks at a time through the whole stage.
// They all use the work space of the first few, which so stays in cache.
#pragma once

#include <vector>

#include "exec/host.hpp"
#include "physics/hydro/magnetic/stage.hpp"

namespace tumult {

class Batches {
 public:
#ifdef TUMULT_BACKEND_RAW
  static bool suit(const MeshSpec& spec) { return spec.top_level == 0; }
#else
  static bool suit(const MeshSpec& /*spec*/) { return false; }
#endif

  // stage(arguments, blocks) for each batch of the space.
  template <class Stage>
  void run(const Mesh& mesh, const MagneticArguments& given, const IndexSpace& space,
           const Stage& stage) {
    const int size = ceil_div(32768 * ceil_div(host::threads(), 4), space.box.size());
    constexpr FieldView MagneticArguments::*work[] = {&MagneticArguments::solved_faces,
                                                      &MagneticArguments::electric,
                                                      &MagneticArguments::in_cells};
    MagneticArguments shared = given;
    slots_.resize(std::size(work) * mesh.blocks());
    Real** slots = slots_.data();
    for (const auto member : work) {
      for (int n = 0; n < space.count; ++n)
        slots[space.block(n)] = (given.*member).slot(space.block(n % size));
      (shared.*member).slots = {slots};
      (shared.*member).row = 1;
      slots += mesh.blocks();
    }
    for (int first = 0; first < space.count; first += size) {
      IndexSpace batch = space;
      batch.blocks = {space.blocks.data + first};
      batch.count = min(size, space.count - first);
      stage(shared, batch);
    }
  }

 private:
  std::vector<Real*> slots_;
};

}  // namespace tumult
