#include "physics/hydro/mixed_stage.hpp"

namespace tumult {

void advance_pair(const StageArguments& arguments, const IndexSpace& blocks) {
  Loop<>::outer("hydro stage, two gases",
                blocks.with_scratch({MixedStage<true>::scratch_values, 2}),
                MixedStage<true>{arguments, false});
}

}  // namespace tumult
