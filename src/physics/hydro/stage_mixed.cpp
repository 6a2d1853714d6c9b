#include "physics/hydro/mixed_stage.hpp"

namespace tumult {

void advance_mixed(const StageArguments& arguments, const IndexSpace& blocks, bool only_troubled) {
  Loop<>::outer("hydro stage, mixed", blocks.with_scratch({MixedStage<false>::scratch_values, 2}),
                MixedStage<false>{arguments, only_troubled});
}

}  // namespace tumult
