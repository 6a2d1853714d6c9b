// An equation of state from the keys of a deck's block.
#pragma once

#include "deck/reader.hpp"
#include "matter/eos.hpp"
#include "matter/owned.hpp"

namespace tumult {

struct Substance {
  Owned<Eos> eos;
  double mean_atomic_mass = 2, mean_atomic_number = 1;
};

// What the equation of state is to describe. `zsplit` and `use_subtable` act only on the last two.
enum class Species { all, ions, electrons };

// If the block has errors, they are reported and the result is some ideal gas.
Substance read_eos(Reader& reader, const std::string& block, Species species = Species::all);

}  // namespace tumult
