#include "physics/hydro/stage/pair.hpp"

namespace tumult {

template <>
void advance_pair<2>(const StageArguments& arguments, const IndexSpace& blocks) {
  launch_pair<ReconOfReach<2>>(arguments, blocks);
}

}  // namespace tumult
