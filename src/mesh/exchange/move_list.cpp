#include "mesh/exchange/move_list.hpp"

#include <cstring>

#include "exec/box_loop.hpp"

namespace tumult {
namespace {

using Moves = BoxLoop<move_run>;

enum class Leg { whole, pack, unpack };

// One component at one end of a move.
struct Points {
  Real* first;
  Int3 strides;

  TUMULT_INLINE Real& operator[](const Int3& point) const { return first[dot(strides, point)]; }
};

TUMULT_INLINE Points points_of(const Pack& pack, Field field, const Port& port, int id,
                               int component) {
  const FieldView& view = pack.view(field, port.part == Part::copy0 ? pack.copy : port.part);
  return {view.slot(port.block, id) + port.offset + component * view.component_stride(),
          port.strides};
}

// Diagonal neighbours are added first, so that neither a mirror nor exchanging x and y changes a
// bit.
TUMULT_INLINE Real sum_of_four(const Real* q, const Int3& pairs) {
  return (q[0] + q[pairs.x + pairs.y]) + (q[pairs.x] + q[pairs.y]);
}

template <class Range>
TUMULT_INLINE void fill(const Range& range, const Points& to, const Points& from, const Int3& pairs,
                        Real sign) {
  const auto place = [&](auto at) -> Real& { return to[at.ijk]; };
  if (pairs.z != 0) {
    inner_store(range, place, [&](auto at) {
      const Real* q = &from[at.ijk];
      return 0.125_r * (sum_of_four(q, pairs) + sum_of_four(q + pairs.z, pairs));
    });
  } else if (pairs.x + pairs.y != 0) {
    inner_store(range, place, [&](auto at) { return 0.25_r * sum_of_four(&from[at.ijk], pairs); });
  } else if (backend::simd_teams && from.strides.x == 1 && to.strides.x == 1) {
    const Points out{to.first, {1, to.strides.y, to.strides.z}},  // now known to be contiguous
        in{from.first, {1, from.strides.y, from.strides.z}};
    inner_store(
        range, [&](auto at) -> Real& { return out[at.ijk]; },
        [&](auto at) { return sign * in[at.ijk]; });
  } else {
    inner_store(range, place, [&](auto at) { return sign * from[at.ijk]; });
  }
}

// Restricts by volume, or a swirl by its moment. Curvilinear meshes have no third axis.
template <class Range>
TUMULT_INLINE void fill_by_volume(const Range& range, const Points& to, const Points& from,
                                  const Move& move, bool by_moment) {
  const Int3 pairs = move.pairs;
  if (by_moment) {
    return inner(range, [&](auto at) {
      const Real* q = &from[at.ijk];
      const int i = 2 * at.ijk.x;
      to[at.ijk] =
          static_cast<Real>((move.radial.moment(i) * (q[0] + q[pairs.y]) +
                             move.radial.moment(i + 1) * (q[pairs.x] + q[pairs.x + pairs.y])) /
                            (2 * move.radial.moment_of_pair(i)));
    });
  }
  inner(range, [&](auto at) {
    const Real* q = &from[at.ijk];
    const Real radial_step = (q[pairs.x] - q[0]) + (q[pairs.x + pairs.y] - q[pairs.y]);
    to[at.ijk] = 0.25_r * (sum_of_four(q, pairs) + move.radial.lean(2 * at.ijk.x) * radial_step);
  });
}

// Most moves are so small that on a CPU, starting a loop for each array would take most of the
// time. So the arrays of a plain copy or restriction go through its points together.
class Bundle {
 public:
  Bundle(const Move& move, const Int3& from_strides, const Int3& to_strides, const Int3& pairs)
      : extent_(move.extent), from_strides_(from_strides), to_strides_(to_strides), pairs_(pairs) {}

  bool is_plain() const {
    return to_strides_.x == 1 && (pairs_ != Int3{} || (from_strides_.x == 1 && extent_.x % 2 == 0));
  }

  void add(Real* to, const Real* from) {
    if (count_ == capacity) flush();
    to_[count_] = to;
    from_[count_++] = from;
  }

  void flush() {
    if (pairs_.z != 0) {
      for_each<1>([&](Real* to, const Real* q) {
        *to = 0.125_r * (sum_of_four(q, pairs_) + sum_of_four(q + pairs_.z, pairs_));
      });
    } else if (pairs_.x + pairs_.y != 0) {
      for_each<1>([&](Real* to, const Real* q) { *to = 0.25_r * sum_of_four(q, pairs_); });
    } else if (extent_.x % 4 == 0) {
      for_each<4>([](Real* to, const Real* q) { std::memcpy(to, q, 4 * sizeof(Real)); });
    } else {
      for_each<2>([](Real* to, const Real* q) { std::memcpy(to, q, 2 * sizeof(Real)); });
    }
    count_ = 0;
  }

 private:
  static constexpr int capacity = 8;

  template <int step, class Body>
  void for_each(const Body& body) const {
    for (int k = 0; k < extent_.z; ++k) {
      for (int j = 0; j < extent_.y; ++j) {
        for (int i = 0; i < extent_.x; i += step) {
          const int to = dot(to_strides_, Int3{i, j, k}), from = dot(from_strides_, Int3{i, j, k});
          for (int n = 0; n < count_; ++n) body(to_[n] + to, from_[n] + from);
        }
      }
    }
  }

  Int3 extent_, from_strides_, to_strides_, pairs_;
  int count_ = 0;
  Real* to_[capacity];
  const Real* from_[capacity];
};

template <Leg leg>
struct MoveKernel {
  DeviceSpan<const Move> moves;
  DeviceSpan<const Field> fields;
  int field_count;
  Pack pack;
  DeviceSpan<Parcel> parcels;
  Real* message;

  // A message always has room for all.
  TUMULT_INLINE int components_of(const FieldView& view) const {
    return view.components - (leg == Leg::whole && pack.in_stage ? view.unread_by_stages : 0);
  }

  TUMULT_INLINE void prefetch_source(const Moves::Range& range, const Move& move) const {
    for (int f = 0; f < field_count; ++f) {
      const FieldView& view = pack.view(fields[f]);
      if (view.centring != move.centring) continue;
      for (const int id : pack.ids_of(view, move.from.block)) {
        const Points source = points_of(pack, fields[f], move.from, id, 0);
        const std::ptrdiff_t stride =
            points_of(pack, fields[f], move.from, id, 1).first - source.first;
        inner(range, [&](auto at) {
          for (int c = 0; c < components_of(view); ++c) prefetch((&source[at.ijk])[c * stride]);
        });
      }
    }
  }

  // Returns false, having done nothing, if the move is not a plain one.
  bool run_bundled(int n) const {
    const Move& move = moves[n];
    const IdSet sent = leg == Leg::whole ? pack.ids[move.from.block] : parcels[n].ids;
    const IdSet taken = leg == Leg::pack ? sent : pack.ids[move.to.block];
    const Int3 dense{1, move.extent.x, move.extent.x * move.extent.y};
    Bundle bundle(move, leg == Leg::unpack ? dense : move.from.strides,
                  leg == Leg::pack ? dense : move.to.strides,
                  leg == Leg::unpack ? Int3{} : move.pairs);
    if (sent != taken || move.flipped != 0 || move.radial.power > 0 || !bundle.is_plain())
      return false;
    Real* parcel = leg == Leg::whole ? nullptr : message + parcels[n].offset;
    const std::ptrdiff_t size = Box{{}, move.extent}.size();
    for (int f = 0; f < field_count; ++f) {
      const auto view_at = [&](const Port& port) -> const FieldView& {
        return pack.view(fields[f], port.part == Part::copy0 ? pack.copy : port.part);
      };
      const FieldView &source = view_at(move.from), &target = view_at(move.to);
      if (pack.view(fields[f]).centring != move.centring) continue;
      const int components = components_of(source);
      for (const int id : source.arrays(sent)) {
        const Real* from =
            leg == Leg::unpack ? parcel : source.slot(move.from.block, id) + move.from.offset;
        Real* to = leg == Leg::pack ? parcel : target.slot(move.to.block, id) + move.to.offset;
        for (int c = 0; c < components; ++c)
          bundle.add(to + c * (leg == Leg::pack ? size : target.component_stride()),
                     from + c * (leg == Leg::unpack ? size : source.component_stride()));
        if (leg != Leg::whole) parcel += components * size;
      }
    }
    bundle.flush();
    return true;
  }

  TUMULT_INLINE void operator()(const Moves::Range& range, int n) const {
    if constexpr (backend::simd_teams) {
      if (run_bundled(n)) return;
    }
    const Move move = moves[n];
    if (!backend::simd_teams && leg == Leg::whole) prefetch_source(range, move);
    const IdSet sent = leg == Leg::whole ? pack.ids[move.from.block] : parcels[n].ids;
    const IdSet taken = leg == Leg::pack ? sent : pack.ids[move.to.block];
    Points parcel{leg == Leg::whole ? nullptr : message + parcels[n].offset,
                  {1, move.extent.x, move.extent.x * move.extent.y}};
    for (int f = 0; f < field_count; ++f) {
      const Field field = fields[f];
      const FieldView& view = pack.view(field);
      if (view.centring != move.centring) continue;
      const int components = components_of(view), flipped = view.vector ? move.flipped : 0;
      const IdSet has = view.arrays(sent), wants = view.arrays(taken);
      for (const int id : has | wants) {
        for (int c = 0; c < components; ++c) {
          if (wants.has(id)) {
            const Points target =
                leg == Leg::pack ? parcel : points_of(pack, field, move.to, id, c);
            if (!has.has(id)) {
              inner_store(
                  range, [&](auto at) -> Real& { return target[at.ijk]; },
                  [](auto) { return 0.0_r; });
            } else if (leg == Leg::unpack) {
              fill(range, target, parcel, {}, 1);
            } else if (move.radial.power > 0) {
              fill_by_volume(range, target, points_of(pack, field, move.from, id, c), moves[n],
                             move.conserves && view.momentum && move.radial.is_swirl(c));
            } else {
              fill(range, target, points_of(pack, field, move.from, id, c), move.pairs,
                   (flipped >> min(c, 7) & 1) != 0 ? -1 : 1);
            }
          }
          if (leg != Leg::whole && has.has(id)) parcel.first += Box{{}, move.extent}.size();
        }
      }
    }
  }
};

template <Leg leg>
void launch(const char* label, const MoveList& moves, const FieldList& fields, const Pack& pack,
            DeviceSpan<Parcel> parcels, Real* message) {
  if (moves.empty()) return;
  Moves::outer(
      label, moves.boxes(),
      MoveKernel<leg>{moves.jobs(), fields.device(), fields.size(), pack, parcels, message});
}

}  // namespace

void apply_moves(const MoveList& moves, const FieldList& fields, const Pack& pack) {
  launch<Leg::whole>("move", moves, fields, pack, {}, nullptr);
}

void pack_moves(const MoveList& moves, const FieldList& fields, const Pack& pack,
                const Array<Parcel>& parcels, Real* message) {
  launch<Leg::pack>("pack", moves, fields, pack, parcels.span(), message);
}

void unpack_moves(const MoveList& moves, const FieldList& fields, const Pack& pack,
                  const Array<Parcel>& parcels, Real* message) {
  launch<Leg::unpack>("unpack", moves, fields, pack, parcels.span(), message);
}

}  // namespace tumult
