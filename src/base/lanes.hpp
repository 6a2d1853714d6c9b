// The values of several cells side by side, in one of a CPU's vector registers. On a GPU a thread
// has one cell, and Lanes is a double.
//
// Each lane sees the same arithmetic as a double would. So the bits do not depend on the number of
// lanes, provided that `any` and `all` only skip work whose result `select` would discard.
#pragma once

#include <utility>

#include "base/number.hpp"

#if defined(TUMULT_BACKEND_CUDA) || defined(TUMULT_BACKEND_KOKKOS)

namespace tumult {

using Lanes = double;
using Mask = bool;
inline constexpr int lane_count = 1;

template <class Of>
TUMULT_INLINE Lanes lanes_of(const Of& of) {
  return of(0);
}

template <class T>
TUMULT_INLINE Lanes load(const T* first, int /*count*/) {
  return *first;
}
template <class T>
TUMULT_INLINE void store(T* first, int /*count*/, Lanes value) {
  *first = static_cast<T>(value);
}

}  // namespace tumult

#else

#ifdef __AVX__
#include <immintrin.h>
#endif

namespace tumult {

#if defined(__AVX512F__)
inline constexpr int lane_count = 8;
#elif defined(__AVX__)
inline constexpr int lane_count = 4;
#else
inline constexpr int lane_count = 2;
#endif

using LaneValues = double __attribute__((vector_size(8 * lane_count)));
using LaneBits = decltype(LaneValues{} < LaneValues{});

struct Mask {
  LaneBits bits;

  Mask() = default;
  TUMULT_INLINE Mask(bool all) : bits(LaneBits{} - (all ? 1 : 0)) {}
  TUMULT_INLINE explicit Mask(LaneBits given) : bits(given) {
#if defined(__x86_64__) && !defined(__AVX__)
    asm("" : "+x"(bits));  // or GCC would fold the bits of `select` back into a comparison
#endif
  }

  friend TUMULT_INLINE Mask operator&&(Mask a, Mask b) { return Mask(a.bits & b.bits); }
  friend TUMULT_INLINE Mask operator||(Mask a, Mask b) { return Mask(a.bits | b.bits); }
  friend TUMULT_INLINE Mask operator!(Mask a) { return Mask(~a.bits); }
};

struct Lanes {
  LaneValues values;

  Lanes() = default;
  TUMULT_INLINE Lanes(double all) : values(all - LaneValues{}) {}
  TUMULT_INLINE explicit Lanes(LaneValues given) : values(given) {}

  friend TUMULT_INLINE Lanes operator-(Lanes a) { return Lanes(-a.values); }
  friend TUMULT_INLINE Lanes operator+(Lanes a, Lanes b) { return Lanes(a.values + b.values); }
  friend TUMULT_INLINE Lanes operator-(Lanes a, Lanes b) { return Lanes(a.values - b.values); }
  friend TUMULT_INLINE Lanes operator*(Lanes a, Lanes b) { return Lanes(a.values * b.values); }
  friend TUMULT_INLINE Lanes operator/(Lanes a, Lanes b) { return Lanes(a.values / b.values); }
  TUMULT_INLINE Lanes& operator+=(Lanes other) { return *this = *this + other; }
  TUMULT_INLINE Lanes& operator-=(Lanes other) { return *this = *this - other; }
  TUMULT_INLINE Lanes& operator*=(Lanes other) { return *this = *this * other; }

  friend TUMULT_INLINE Mask operator<(Lanes a, Lanes b) { return Mask(a.values < b.values); }
  friend TUMULT_INLINE Mask operator>(Lanes a, Lanes b) { return Mask(a.values > b.values); }
  friend TUMULT_INLINE Mask operator<=(Lanes a, Lanes b) { return Mask(a.values <= b.values); }
  friend TUMULT_INLINE Mask operator>=(Lanes a, Lanes b) { return Mask(a.values >= b.values); }
  friend TUMULT_INLINE Mask operator==(Lanes a, Lanes b) { return Mask(a.values == b.values); }
  friend TUMULT_INLINE Mask operator!=(Lanes a, Lanes b) { return Mask(a.values != b.values); }
};

template <class Of, int... n>
TUMULT_INLINE Lanes lanes_of(const Of& of, std::integer_sequence<int, n...> /*all*/) {
  return Lanes(LaneValues{static_cast<double>(of(n))...});
}

// The values of(0), of(1) ...
template <class Of>
TUMULT_INLINE Lanes lanes_of(const Of& of) {
  return lanes_of(of, std::make_integer_sequence<int, lane_count>());
}

TUMULT_INLINE Lanes select(Mask first, Lanes a, Lanes b) {
#ifdef __AVX__
  return Lanes(first.bits != 0 ? a.values : b.values);
#else  // SSE2 cannot compare 64-bit integers, and GCC 12 crashes where it has to
  const LaneBits chosen = first.bits & from_bits<LaneBits>(a.values),
                 others = ~first.bits & from_bits<LaneBits>(b.values);
  return Lanes(from_bits<LaneValues>(chosen | others));
#endif
}

TUMULT_INLINE double lane(Lanes values, int n) { return values.values[n]; }
TUMULT_INLINE bool lane(Mask mask, int n) { return mask.bits[n] != 0; }
TUMULT_INLINE void set_lane(Lanes& values, int n, double value) { values.values[n] = value; }
TUMULT_INLINE LaneBits bits_of(Lanes values) { return from_bits<LaneBits>(values.values); }

TUMULT_INLINE Lanes min(Lanes a, Lanes b) {
  return Lanes(a.values < b.values ? a.values : b.values);
}
TUMULT_INLINE Lanes max(Lanes a, Lanes b) {
  return Lanes(a.values > b.values ? a.values : b.values);
}
TUMULT_INLINE Lanes abs(Lanes x) { return from_bits<Lanes>(bits_of(x) & INT64_MAX); }

// NOLINTBEGIN(portability-simd-intrinsics)
TUMULT_INLINE bool any(Mask mask) {
#if defined(__AVX512F__)
  return _mm512_test_epi64_mask(from_bits<__m512i>(mask.bits), from_bits<__m512i>(mask.bits)) != 0;
#elif defined(__AVX__)
  return _mm256_movemask_pd(from_bits<__m256d>(mask.bits)) != 0;
#else
  return (mask.bits[0] | mask.bits[1]) != 0;
#endif
}
TUMULT_INLINE bool all(Mask mask) { return !any(!mask); }

TUMULT_INLINE Lanes sqrt(Lanes x) {
#if defined(__AVX512F__)
  return Lanes(LaneValues(_mm512_maskz_sqrt_pd(0xff, x.values)));
#elif defined(__AVX__)
  return Lanes(LaneValues(_mm256_sqrt_pd(x.values)));
#else
  return Lanes(LaneValues{sqrt(x.values[0]), sqrt(x.values[1])});
#endif
}

// Lanes beyond the count repeat the first, so that they never ask for work of their own.
template <class T>
TUMULT_INLINE Lanes load(const T* first, int count) {
  LaneValues values{};
#ifdef __AVX512F__
  if constexpr (std::is_same_v<T, double>) {
    if (!__builtin_constant_p(count) || count < lane_count)
      return Lanes(
          LaneValues(_mm512_mask_loadu_pd(_mm512_set1_pd(*first), (1 << count) - 1, first)));
  }
#endif
  if (std::is_same_v<T, double> && count == lane_count) {
    memcpy(&values, first, sizeof values);
  } else {
    for (int n = 0; n < lane_count; ++n) values[n] = first[n < count ? n : 0];
  }
  return Lanes(values);
}

template <class T>
TUMULT_INLINE void store(T* first, int count, Lanes value) {
#ifdef __AVX512F__
  if constexpr (std::is_same_v<T, double>) {
    if (!__builtin_constant_p(count) || count < lane_count)
      return _mm512_mask_storeu_pd(first, (1 << count) - 1, value.values);
  }
#endif
  if (std::is_same_v<T, double> && count == lane_count) {
    using Unaligned = double __attribute__((vector_size(8 * lane_count), aligned(8)));
    *reinterpret_cast<Unaligned*>(first) = value.values;
  } else {
    for (int n = 0; n < count; ++n) first[n] = static_cast<T>(value.values[n]);
  }
}
// NOLINTEND(portability-simd-intrinsics)

template <>
class Gather<Lanes> {
 public:
  TUMULT_INLINE explicit Gather(Lanes index)
      : indices_(__builtin_convertvector(index.values, Indices)),
        alike_(all(index == lane(index, 0))) {}

  TUMULT_INLINE Lanes operator()(const double* array) const {
    if (alike_) return array[indices_[0]];
    return lanes_of([&](int n) { return array[indices_[n]]; });
  }

 private:
  using Indices = int __attribute__((vector_size(4 * lane_count)));

  Indices indices_;
  bool alike_;
};

}  // namespace tumult

#endif
