// The boundaries whose ghosts hold the problem's initial state, where no package provides them.
#pragma once

#include <algorithm>
#include <array>

#include "package/registry.hpp"
#include "physics/setup/problem.hpp"

namespace tumult {

inline constexpr std::array held_boundaries{"user", "nonreflecting"};

void hold_initial_state(Registry& registry, Problem problem);

inline bool holds_initial_state(const std::string& boundary) {
  return std::ranges::any_of(held_boundaries, [&](const char* name) { return boundary == name; });
}

}  // namespace tumult
