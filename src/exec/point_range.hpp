// The range of the boiv order: one cell and its halo, with scratch in registers.
#pragma once

#include <utility>

#include "exec/indices.hpp"

namespace tumult {

template <class T, class Frame>
class PointScratch {
 public:
  template <bool flat, int dx, int dy, int dz>
  TUMULT_INLINE const T& operator()(const At<flat, dx, dy, dz>& /*at*/) const {
    return values_[slot<dx, dy, dz>()];
  }

  template <bool flat, int dx, int dy, int dz>
  TUMULT_INLINE void set(const At<flat, dx, dy, dz>& /*at*/, const T& value) {
    values_[slot<dx, dy, dz>()] = value;
  }

  // As TeamScratch::view.
  struct View {
    PointScratch* scratch;

    template <class Index>
    TUMULT_INLINE const T& operator()(const Index& at) const {
      return (*scratch)(at);
    }
    template <class Index>
    TUMULT_INLINE void set(const Index& at, const T& value) {
      scratch->set(at, value);
    }
  };
  TUMULT_INLINE View view() { return {this}; }

 private:
  template <int dx, int dy, int dz>
  TUMULT_INLINE static constexpr int slot() {
    static_assert(Halo<-dx, -dy, -dz, dx, dy, dz>::template fits<Frame>, "outside the scratch");
    constexpr Int3 n = Frame::offsets().extent(), at = Int3{dx, dy, dz} - Frame::offsets().lo;
    return at.x + n.x * (at.y + n.y * at.z);
  }

  T values_[Frame::offsets().size()];
};

template <class Rules, class Frame = NoHalo, class Reach = Frame>
struct PointRange {
  static constexpr bool vectorised = false;

  Int3 cell, strides;

  template <int axis, int low, int high>
  TUMULT_INLINE auto widened() const {
    static_assert(Rules::ghosts, "a no_ghost loop has no halo");
    return PointRange<Rules, typename Reach::template With<axis, low, high>>{cell, strides};
  }

  template <int axis, int low, int high>
  TUMULT_INLINE auto narrowed() const {
    using Narrow = typename Reach::template With<axis, low, high>;
    static_assert(Narrow::template fits<Frame>);
    return PointRange<Rules, Frame, Narrow>{cell, strides};
  }

  TUMULT_INLINE void barrier() const {}

  template <class T, bool own = false>
  TUMULT_INLINE PointScratch<T, Frame> scratch() const {
    return {};
  }

  template <class Body>
  TUMULT_INLINE void for_each(const Body& body) const {
    visit_all(body, std::make_integer_sequence<int, Reach::offsets().size()>());
  }

  template <class Body>
  TUMULT_INLINE void sweep(const Body& body) const {
    for_each(body);
  }

  template <int axis, class Body>
  TUMULT_INLINE void for_each_on_plane(int index, const Body& body) const {
    for_each([&](const auto& at) {
      if (at.ijk[axis] == index) body(at);
    });
  }

  template <class Test, class Body>
  TUMULT_INLINE void for_each_where(const Test& test, const Body& body) const {
    for_each([&](const auto& at) {
      if (test(at)) body(at);
    });
  }

  template <class Test>
  TUMULT_INLINE bool any(const Test& test) const {
    bool found = false;
    for_each([&](const auto& at) { found = either(found, test(at)); });
    return found;
  }

 private:
  template <class Body, int... n>
  TUMULT_INLINE void visit_all(const Body& body, std::integer_sequence<int, n...> /*all*/) const {
    (visit<n>(body), ...);
  }

  template <int n, class Body>
  TUMULT_INLINE void visit(const Body& body) const {
    constexpr Int3 d = Reach::offsets().point(n);
    body(At<Rules::flat, d.x, d.y, d.z>{cell + d, strides});
  }
};

}  // namespace tumult
