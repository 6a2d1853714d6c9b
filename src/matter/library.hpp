// The materials that a deck can ask for by name. docs/materials.md gives their sources.
#pragma once

#include <map>
#include <string>

#include "matter/eos.hpp"

namespace tumult {

struct LibraryEntry {
  Eos eos;
  double mean_atomic_mass, mean_atomic_number;
};

const std::map<std::string, LibraryEntry>& material_library();

// The model with singularity-eos's limit on density: just short of where the Hugoniot has its pole.
Gruneisen with_density_cap(Gruneisen solid);

}  // namespace tumult
