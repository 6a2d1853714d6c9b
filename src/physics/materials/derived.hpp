// The fields that follow from the conserved ones. They have memory only while someone reads them.
#pragma once

#include "physics/common/fluid.hpp"

namespace tumult {

void add_derived_fields(Fields& fields, const Fluid& fluid);

// Fills a sparse field with these materials' volume fractions, on the blocks that hold several.
void derive_mixed_fractions(const Mesh& mesh, const Fluid& fluid, Field field, IdSet ids);

}  // namespace tumult
