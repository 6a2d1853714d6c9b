// The boundary `user`, where no package provides it: its ghosts hold the problem's initial state.
#pragma once

#include "package/registry.hpp"
#include "physics/setup/problem.hpp"

namespace tumult {

void hold_initial_state(Registry& registry, Problem problem);

inline bool holds_initial_state(const std::string& boundary) {
  return boundary == "user" || boundary == "nonreflecting";
}

}  // namespace tumult
