#include "physics/hydro/stage/pair.hpp"

namespace tumult {

template <>
void advance_pair<3>(const StageArguments& arguments, const IndexSpace& blocks) {
  launch_pair<ReconOfReach<3>>(arguments, blocks);
}

}  // namespace tumult
