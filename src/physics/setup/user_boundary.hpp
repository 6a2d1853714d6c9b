// The boundary `user`, where no package provides it: its ghosts hold the problem's initial state.
#pragma once

#include "package/registry.hpp"
#include "physics/setup/problem.hpp"

namespace tumult {

void hold_initial_state(Registry& registry, Problem problem);

}  // namespace tumult
