// The materials that a deck can ask for by name. docs/materials.md gives their sources.
#pragma once

#include <map>
#include <string>

#include "matter/eos.hpp"
#include "matter/ionisation.hpp"

namespace tumult {

struct LibraryEntry {
  Eos eos;
  double mean_atomic_mass, mean_atomic_number;
  ColdMatter cold{};
};

const std::map<std::string, LibraryEntry>& material_library();

}  // namespace tumult
