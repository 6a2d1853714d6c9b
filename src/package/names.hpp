// Names that a deck chooses and that become datasets, groups and columns of files.
#pragma once

#include <algorithm>
#include <set>

#include "package/registry.hpp"

namespace tumult {

inline constexpr const char* name_rule = "made of letters, digits, _ and -";

// Without dots, such a name cannot be that of any other field.
inline bool is_free_name(const std::string& name, const Registry& registry) {
  static const std::set<std::string> taken{"Blocks",
                                           "Checkpoint",
                                           "Info",
                                           "Input",
                                           "Levels",
                                           "Locations",
                                           "LogicalLocations",
                                           "Params",
                                           "SparseDeallocCount",
                                           "SparseInfo",
                                           "VolumeLocations"};
  const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  return !name.empty() && std::ranges::all_of(name, plain) && !name.starts_with("prim_") &&
         !taken.contains(name) && !registry.fields.find(name) && !registry.swarms.contains(name);
}

}  // namespace tumult
