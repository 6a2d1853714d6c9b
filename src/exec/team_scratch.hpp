// Scratch that a team shares: in cache on a CPU, and in shared memory on a GPU.
#pragma once

#include <utility>

#include "exec/par_for.hpp"

namespace tumult {

// A team's scratch memory, handed out and taken back like a stack, in components of `points`.
struct Arena {
  Team team;
  int points, capacity, used;
};

// T is a Real or a struct of Reals. Each member has an array of its own, so that lanes read
// neighbouring words, and `Places::offset` finds a point in it. A `fixed_points` above zero makes
// the distance between the arrays a constant.
template <class T, class Places, int fixed_points>
class ScratchView {
 public:
  static constexpr int members = sizeof(T) / sizeof(Real);  // NOLINT(*-sizeof-expression)
  static_assert(sizeof(T) == members * sizeof(Real) && alignof(T) == alignof(Real));

  // Of the arena's first free components.
  TUMULT_INLINE ScratchView(const Arena& arena, const Places& places)
      : points_(arena.points),
        data_(arena.team.scratch + std::ptrdiff_t{arena.used} * points()),
        places_(places) {}

  // Const, so that assigning to the copy does not compile.
  template <class Index>
  TUMULT_INLINE const T operator()(const Index& at) const {  // NOLINT(*-const-return-type)
    return gather(data_ + places_.offset(at), Members());
  }

  template <class Index>
  TUMULT_INLINE void set(const Index& at, const T& value) {
    scatter(data_ + places_.offset(at), value, Members());
  }

  // Of the scratch of this type that was taken n places later.
  TUMULT_INLINE ScratchView later(int n) const {
    ScratchView view = *this;
    view.data_ += n * members * points();
    return view;
  }

  TUMULT_INLINE std::ptrdiff_t points() const { return fixed_points > 0 ? fixed_points : points_; }

 private:
  using Members = std::make_integer_sequence<int, members>;

  template <int... n>
  TUMULT_INLINE T gather(const Real* first, std::integer_sequence<int, n...> /*all*/) const {
    T value;
    (write_member<n>(value, first[n * points()]), ...);
    return value;
  }

  template <int... n>
  TUMULT_INLINE void scatter(Real* first, const T& value,
                             std::integer_sequence<int, n...> /*all*/) const {
    ((first[n * points()] = read_member<n>(value)), ...);
  }

  template <int n>
  TUMULT_INLINE static void write_member(T& value, Real member) {
    *reinterpret_cast<Real*>(reinterpret_cast<char*>(&value) + n * sizeof(Real)) = member;
  }

  template <int n>
  TUMULT_INLINE static Real read_member(const T& value) {
    return *reinterpret_cast<const Real*>(reinterpret_cast<const char*>(&value) + n * sizeof(Real));
  }

  int points_;
  Real* data_;
  Places places_;
};

// It holds those components until the end of its scope.
template <class T, class Places, int fixed_points>
class TeamScratch : public ScratchView<T, Places, fixed_points> {
  using View = ScratchView<T, Places, fixed_points>;

 public:
  TUMULT_INLINE TeamScratch(Arena* arena, const Places& places)
      : View(*arena, places), arena_(arena) {
    arena->used += View::members;
    require(arena->used <= arena->capacity && places.fit(View::points()),
            "a kernel takes more scratch than it declared");
  }
  TeamScratch(const TeamScratch&) = delete;
  TeamScratch& operator=(const TeamScratch&) = delete;
  TUMULT_INLINE ~TeamScratch() {
    arena_->team.barrier();
    arena_->used -= View::members;
  }

  // A copy that owns nothing.
  TUMULT_INLINE View view() const { return *this; }

 private:
  Arena* arena_;
};

}  // namespace tumult
