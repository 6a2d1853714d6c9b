// A plane wave of small amplitude, and its error after whole periods.
#pragma once

#include "deck/reader.hpp"
#include "package/registry.hpp"
#include "physics/setup/problem.hpp"

namespace tumult {

// Also sets the end time, and adds the package that appends to <problem_id>-errs.dat.
Problem read_linear_modes(Reader& reader, Registry& registry);

}  // namespace tumult
