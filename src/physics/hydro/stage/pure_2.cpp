#include "physics/hydro/stage/pure.hpp"

namespace tumult {

template <>
void advance_pure<2>(const StageArguments& arguments, const IndexSpace& blocks, bool stored) {
  const auto launch = [&](const char* label, const auto& stage) {
    launch_by_cell<unconstrained>(label, blocks.with_scratch(stage.need()), stage);
  };
  if (stored) {
    launch("hydro stage, one material", PureStage<true, ReconOfReach<2>>{arguments});
  } else {
    launch("hydro stage, one gas", PureStage<false, ReconOfReach<2>>{arguments});
  }
}

}  // namespace tumult
