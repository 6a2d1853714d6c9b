#include "physics/hydro/general_stage.hpp"

namespace tumult {

template void advance_general<3>(const GeneralArguments&, const IndexSpace&);

}  // namespace tumult
