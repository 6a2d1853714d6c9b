#include "mesh/storage/pool.hpp"

namespace tumult {

std::size_t Pool::missing(std::size_t size, std::size_t wanted) const {
  const auto spare = free_.find(size);
  return wanted - min(wanted, spare == free_.end() ? 0 : spare->second.size());
}

std::size_t Pool::shortfall_bytes(const Demand& demand) const {
  std::size_t reals = 0;
  for (const auto& [size, wanted] : demand) reals += size * missing(size, wanted);
  return reals * sizeof(Real);
}

void Pool::reserve(const Demand& demand) {
  for (const auto& [size, wanted] : demand) {
    std::size_t count = missing(size, wanted);
    if (count == 0) continue;
    count = max(count, bytes_ / 64 / (size * sizeof(Real)));  // so that chunks stay few
    Real* chunk = chunks_.emplace_back(count * size).data();
    bytes_ += count * size * sizeof(Real);
    while (count > 0) give_back(size, chunk + --count * size);
  }
}

Real* Pool::take(std::size_t size) {
  std::vector<Real*>& slots = free_[size];
  require(!slots.empty(), "a slot was taken that was not reserved");
  Real* slot = slots.back();
  slots.pop_back();
  return slot;
}

}  // namespace tumult
