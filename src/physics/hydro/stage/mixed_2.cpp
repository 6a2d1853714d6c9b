#include "physics/hydro/stage/mixed.hpp"

namespace tumult {

template void advance_mixed<2>(const StageArguments&, const IndexSpace&, bool);

}  // namespace tumult
