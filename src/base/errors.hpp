// The two ways in which a run ends badly. Every rank throws these together: work that can fail on
// one rank alone goes through ranks::together.
#pragma once

#include <stdexcept>

namespace tumult {

// Bad input, or a mesh that cannot fit. Exit status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The run failed. Exit status 3.
class RunError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace tumult
