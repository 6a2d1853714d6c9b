// Device memory in slots, one list for each size. Freed slots are kept for reuse, so that a mesh
// that changes does not wait for the allocator.
#pragma once

#include <map>
#include <vector>

#include "exec/array.hpp"

namespace tumult {

class Pool {
 public:
  using Demand = std::map<std::size_t, std::size_t>;  // slot size, in Reals, to number of slots

  // The new memory that reserve would take at the least.
  std::size_t shortfall_bytes(const Demand& demand) const;
  void reserve(const Demand& demand);

  Real* take(std::size_t size);
  void give_back(std::size_t size, Real* slot) { free_[size].push_back(slot); }

  std::size_t bytes() const { return bytes_; }

 private:
  std::size_t missing(std::size_t size, std::size_t wanted) const;

  std::vector<Array<Real>> chunks_;
  std::map<std::size_t, std::vector<Real*>> free_;
  std::size_t bytes_ = 0;
};

}  // namespace tumult
