// How many teams of 128 threads a GPU's processor must hold at once. Four leave a thread 128
// registers. A kernel that would spill from those asks for fewer teams, in a static member.
#pragma once

namespace tumult::backend {

template <class Body>
constexpr int teams_per_processor() {
  if constexpr (requires { Body::teams_per_processor; }) {
    return Body::teams_per_processor;
  } else if constexpr (requires(Body wrapper) { wrapper.body; }) {
    return teams_per_processor<decltype(Body::body)>();
  } else {
    return 4;
  }
}

}  // namespace tumult::backend
