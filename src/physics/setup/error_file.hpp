// The file in which problems with an exact solution record their errors.
#pragma once

#include "base/exact_sum.hpp"
#include "mesh/mesh.hpp"

namespace tumult {

// From this rank's sum of volume times error.
double mean_error(const Mesh& mesh, ExactSum& sum);

// Adds a row to STEM-errs.dat. `names` are those of the errors.
void append_errors(const Mesh& mesh, const std::string& stem, std::int64_t cycles,
                   const char* names, const std::vector<double>& errors);

}  // namespace tumult
