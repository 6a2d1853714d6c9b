#include "physics/hydro/stage/mixed.hpp"

namespace tumult {

template void advance_mixed<3>(const StageArguments&, const IndexSpace&, bool);

}  // namespace tumult
