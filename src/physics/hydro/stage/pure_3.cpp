#include "physics/hydro/stage/pure.hpp"

namespace tumult {

void advance_pure_wide(const StageArguments& arguments, const IndexSpace& blocks, bool stored) {
  const auto launch = [&](const char* label, const auto& stage) {
    launch_by_line<unconstrained>(label, blocks.with_scratch(stage.need()), stage);
  };
  with_wide_recon(arguments.method.recon, [&]<class Wide>(const Wide& /*method*/) {
    if (stored) {
      launch("hydro stage, one material", PureStage<true, Wide>{arguments});
    } else {
      launch("hydro stage, one gas", PureStage<false, Wide>{arguments});
    }
  });
}

}  // namespace tumult
