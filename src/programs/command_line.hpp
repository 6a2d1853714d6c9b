// The command line of tumult-solve, for that program and for those with packages of their own.
#pragma once

#include "package/registry.hpp"

namespace tumult {

// Returns the exit status.
int run_command_line(int argc, char** argv, const std::vector<Registration>& packages = {});

}  // namespace tumult
