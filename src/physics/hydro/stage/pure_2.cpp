#include "physics/hydro/closure/direct.hpp"
#include "physics/hydro/stage/pure.hpp"

namespace tumult {
namespace {

// It closes the cells while they are still in cache.
struct ClosingStage : PureStage<true, ReconOfReach<2>> {
  ClosureArguments closure;
  bool closes;

  template <class Range, class Increments>
  TUMULT_INLINE void finish(const Range& cells, int b, const Increments& increments) const {
    PureStage::finish(cells, b, increments);
    if (closes) DirectClosure(cells, closure, b).run();
  }
};

}  // namespace

void advance_one_gas(const StageArguments& arguments, const IndexSpace& blocks) {
  using Kernel = PureStage<false, ReconOfReach<2>>;
  launch_by_cell<unconstrained>("hydro stage, one gas", blocks.with_scratch(Kernel::need()),
                                Kernel{arguments});
}

void advance_one_material(const StageArguments& arguments, const ClosureArguments& closure,
                          bool closes, const IndexSpace& blocks) {
  static_assert(ClosingStage::need().values >= direct_closure_scratch);
  launch_by_cell<unconstrained>("hydro stage, one material",
                                blocks.with_scratch(ClosingStage::need()),
                                ClosingStage{{arguments}, closure, closes});
}

}  // namespace tumult
