// A set of small numbers, such as the materials that a block holds, usable inside kernels.
#pragma once

#include "base/real.hpp"

namespace tumult {

struct IdSet {
  static constexpr int capacity = 64;
  std::uint64_t bits = 0;

  TUMULT_INLINE static constexpr IdSet only(int id) { return {std::uint64_t{1} << id}; }
  TUMULT_INLINE static constexpr IdSet first(int count) {
    return {count == capacity ? ~std::uint64_t{0} : only(count).bits - 1};
  }

  TUMULT_INLINE constexpr bool has(int id) const { return (bits >> id & 1) != 0; }
  TUMULT_INLINE constexpr bool empty() const { return bits == 0; }
  TUMULT_INLINE int size() const {
#ifdef __CUDA_ARCH__
    return __popcll(bits);
#else
    return __builtin_popcountll(bits);
#endif
  }
  TUMULT_INLINE int front() const { return IdSet{~bits & (bits - 1)}.size(); }

  // Iteration is in ascending order; the set serves as its own iterator.
  TUMULT_INLINE IdSet begin() const { return *this; }
  TUMULT_INLINE static IdSet end() { return {}; }
  TUMULT_INLINE int operator*() const { return front(); }
  TUMULT_INLINE void operator++() { bits &= bits - 1; }

  friend TUMULT_INLINE constexpr IdSet operator|(IdSet a, IdSet b) { return {a.bits | b.bits}; }
  friend TUMULT_INLINE constexpr IdSet operator&(IdSet a, IdSet b) { return {a.bits & b.bits}; }
  friend TUMULT_INLINE constexpr IdSet operator-(IdSet a, IdSet b) { return {a.bits & ~b.bits}; }
  friend TUMULT_INLINE constexpr bool operator==(IdSet a, IdSet b) { return a.bits == b.bits; }
};

}  // namespace tumult
