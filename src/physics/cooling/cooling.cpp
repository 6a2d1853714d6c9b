#include "physics/cooling/cooling.hpp"

namespace tumult {

void register_cooling(Reader&, Registry&) {}

}  // namespace tumult
