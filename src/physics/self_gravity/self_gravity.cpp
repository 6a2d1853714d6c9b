#include "physics/self_gravity/self_gravity.hpp"

namespace tumult {

void register_self_gravity(Reader&, Registry&) {}

}  // namespace tumult
