// The fields that follow from the conserved ones. They have memory only while someone reads them.
#pragma once

#include "physics/common/fluid.hpp"

namespace tumult {

void add_derived_fields(Fields& fields, const Fluid& fluid);

}  // namespace tumult
