// Three-component vectors, and boxes of integer indices.
#pragma once

#include "base/real.hpp"

namespace tumult {

template <class T>
struct Vec3 {
  T x, y, z;

  TUMULT_INLINE constexpr T operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  TUMULT_INLINE constexpr T& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }

  friend TUMULT_INLINE constexpr Vec3 operator+(const Vec3& a, const Vec3& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  friend TUMULT_INLINE constexpr Vec3 operator-(const Vec3& a, const Vec3& b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
  friend TUMULT_INLINE constexpr Vec3 operator*(const Vec3& a, const Vec3& b) {
    return {a.x * b.x, a.y * b.y, a.z * b.z};
  }
  friend TUMULT_INLINE constexpr Vec3 operator*(T s, const Vec3& a) {
    return {s * a.x, s * a.y, s * a.z};
  }
  friend TUMULT_INLINE constexpr bool operator==(const Vec3& a, const Vec3& b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
  }
};

using Int3 = Vec3<int>;
using Real3 = Vec3<Real>;
using Position = Vec3<double>;

// Directions are always summed as (x + y) + z, so exchanging x and y changes no bit.
template <class T>
TUMULT_INLINE constexpr T dot(const Vec3<T>& a, const Vec3<T>& b) {
  return (a.x * b.x + a.y * b.y) + a.z * b.z;
}

TUMULT_INLINE constexpr Int3 unit(int axis) {
  return {axis == 0 ? 1 : 0, axis == 1 ? 1 : 0, axis == 2 ? 1 : 0};
}

// The indices lo <= (i, j, k) < hi.
struct Box {
  Int3 lo, hi;

  TUMULT_INLINE constexpr Int3 extent() const { return hi - lo; }
  TUMULT_INLINE constexpr bool empty() const {
    return hi.x <= lo.x || hi.y <= lo.y || hi.z <= lo.z;
  }
  TUMULT_INLINE constexpr int size() const { return (hi.x - lo.x) * (hi.y - lo.y) * (hi.z - lo.z); }
  TUMULT_INLINE constexpr Box grown(Int3 by) const { return {lo - by, hi + by}; }
  TUMULT_INLINE constexpr Box moved(Int3 by) const { return {lo + by, hi + by}; }

  // The n-th index, with x fastest.
  TUMULT_INLINE constexpr Int3 point(unsigned n) const {
    const unsigned nx = hi.x - lo.x, ny = hi.y - lo.y, row = n / nx, k = row / ny;
    return lo + Int3{static_cast<int>(n - row * nx), static_cast<int>(row - k * ny),
                     static_cast<int>(k)};
  }
};

TUMULT_INLINE constexpr Box intersection(const Box& a, const Box& b) {
  return {{max(a.lo.x, b.lo.x), max(a.lo.y, b.lo.y), max(a.lo.z, b.lo.z)},
          {min(a.hi.x, b.hi.x), min(a.hi.y, b.hi.y), min(a.hi.z, b.hi.z)}};
}

template <class Body>
TUMULT_INLINE void for_each_point(const Box& box, const Body& body) {
  for (int k = box.lo.z; k < box.hi.z; ++k) {
    for (int j = box.lo.y; j < box.hi.y; ++j) {
      for (int i = box.lo.x; i < box.hi.x; ++i) body(Int3{i, j, k});
    }
  }
}

}  // namespace tumult
