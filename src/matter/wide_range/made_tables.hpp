// The tables that a run makes for itself. Each is taken from its checkpoint, or else from the
// user's cache, or else made. Making one gives the same bits on any machine.
#pragma once

#include <cstdint>
#include <map>

#include "matter/tables/table.hpp"
#include "matter/wide_range/qeos_constants.hpp"

namespace tumult {

class MadeTables {
 public:
  // By the use that the deck has for each. A resumed run starts with those of its checkpoint.
  std::map<std::string, Table> tables;
  bool fills_cache = true;
  bool may_make = true;  // a table that the cache lacks; that takes too long for a fuzzer

  // These throw an InputError if the table cannot be made.
  const Table& eos(const std::string& use, const QeosConstants& constants);
  const Table& opacity(const std::string& use, const std::string& formula,
                       const std::vector<double>& group_bounds);

  std::uint32_t checksum() const;
};

}  // namespace tumult
