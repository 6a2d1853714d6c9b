// Telling the user about a cell that could not be kept valid.
#pragma once

#include <string>

#include "mesh/update.hpp"
#include "physics/common/fluid.hpp"

namespace tumult {

// The place, materials and state of the first cell that `troubled` marks as still invalid. Every
// rank gets the same text.
std::string describe_invalid_cell(const Mesh& mesh, const Fluid& fluid, Field troubled,
                                  const Stage& stage);

}  // namespace tumult
