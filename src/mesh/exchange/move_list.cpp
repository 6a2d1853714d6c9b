#include "mesh/exchange/move_list.hpp"

#include <cstring>

#include "exec/box_loop.hpp"
#include "mesh/exchange/strands.hpp"

namespace tumult {
namespace {

// Most moves are so small that on a CPU, starting a loop for each strand would take most of the
// time. So several go through the points together.
template <Leg leg>
struct MoveOnCore : MoveArguments {
  struct Bundle {
    static constexpr int capacity = 8;

    Strand strands[capacity];
    int count = 0;
    bool plain = true;  // all have a source, and none is odd
  };

  // Its values are copies, so that the compiler knows that no store changes them.
  template <int step, class Body>
  static void for_each(const Strands<leg>& all, const Bundle& bundle, Int3 extent, Body body) {
    const Int3 from_strides = all.from_strides(), to_strides = all.to_strides();
    const int count = bundle.count;
    for (int k = 0; k < extent.z; ++k) {
      for (int j = 0; j < extent.y; ++j) {
        for (int i = 0; i < extent.x; i += step) {
          const int to = dot(to_strides, Int3{i, j, k}), from = dot(from_strides, Int3{i, j, k});
          for (int n = 0; n < count; ++n)
            body(bundle.strands[n].to + to, bundle.strands[n], from, i);
        }
      }
    }
  }

  template <int step>
  static void copy_rows(const Strands<leg>& all, const Bundle& bundle, const Int3& extent) {
    for_each<step>(all, bundle, extent, [](Real* to, const Strand& strand, int from, int /*i*/) {
      std::memcpy(to, strand.from + from, step * sizeof(Real));
    });
  }

  template <class Rule>
  static void carry(const Strands<leg>& all, const Bundle& bundle, const Int3& extent, Rule rule) {
    if (Rule::sources == 1 && bundle.plain && all.from_strides().x == 1 &&
        all.to_strides().x == 1) {
      if (extent.x % 4 == 0) return copy_rows<4>(all, bundle, extent);
      if (extent.x % 2 == 0) return copy_rows<2>(all, bundle, extent);
    }
    for_each<1>(all, bundle, extent, [rule](Real* to, const Strand& strand, int from, int i) {
      *to = strand.from == nullptr ? 0 : rule(strand.from + from, i, strand.odd);
    });
  }

  void operator()(const BoxLoop<move_run>::Range& /*points*/, int n) const {
    const Strands<leg> all(*this, n);
    Bundle bundle;
    const auto flush = [&] {
      all.with_rule([&](const auto& rule) { carry(all, bundle, moves[n].extent, rule); });
      bundle.count = 0;
      bundle.plain = true;
    };
    for (int f = 0, before = 0; f < field_count; ++f) {
      const auto group = all.group(f);
      for (const int id : group.wants) {
        const auto components = all.components(f, group, before, id);
        for (int c = 0; c < group.components; ++c) {
          if (bundle.count == Bundle::capacity) flush();
          bundle.plain = bundle.plain && components.from != nullptr && components.odd == 0;
          bundle.strands[bundle.count++] = components[c];
        }
      }
      before += group.sent();
    }
    flush();
  }
};

// On a GPU, a team takes a piece of a move. Finding a strand takes a chain of loads, so each thread
// finds one. Then all share out the points of all strands, with several loads in flight.
template <Leg leg>
struct MoveOnTeam : MoveArguments {
  static constexpr int team_size = 64, teams_per_processor = 16;
  static constexpr int most_strands = 32, most_points = move_run * BoxPiece::threads;

  struct Place {
    int from, to, i;
  };
  struct Count {
    int strands, sent;
  };
  struct Tables {
    Strand strands[most_strands];
    Place places[most_points];
  };

  DeviceSpan<const BoxPiece> pieces;
  DeviceSpan<const Int3> extents;

  std::size_t scratch_size() const {
    return ceil_div(sizeof(Tables) + field_count * sizeof(Count), sizeof(Real));
  }

  TUMULT_INLINE static Strand nth(const Strands<leg>& all, const Count* counts, int n) {
    int f = 0, before = 0;
    for (; n >= counts[f].strands; ++f) {
      n -= counts[f].strands;
      before += counts[f].sent;
    }
    const auto group = all.group(f);
    IdSet ids = group.wants;
    for (; n >= group.components; n -= group.components) ++ids;
    return all.components(f, group, before, ids.front())[n];
  }

  template <class Rule>
  TUMULT_INLINE static void carry(const Team& team, const Tables& tables, int strands, int points,
                                  const Rule& rule) {
    constexpr int depth = Rule::sources == 1 ? 8 : 2;
    const int inverse = ceil_div(1 << 25, points);  // exact enough for so few items
    for (int first = team.rank(); first < strands * points; first += depth * team.size()) {
      const auto for_each = [&](const auto& body) {
        for (int n = 0; n < depth; ++n) {
          const int item = first + n * team.size();
          if (item >= strands * points) continue;
          const int s = item * inverse >> 25;
          body(n, tables.strands[s], tables.places[item - s * points]);
        }
      };
      Real values[depth] = {};
      for_each([&](int n, const Strand& strand, const Place& place) {
        if (strand.from != nullptr) values[n] = rule(strand.from + place.from, place.i, strand.odd);
      });
      for_each([&](int n, const Strand& strand, const Place& place) {
        strand.to[place.to] = values[n];
      });
    }
  }

  TUMULT_INLINE void operator()(const Team& team, int n) const {
    const BoxPiece piece = pieces[n];
    const Box box{{}, extents[piece.box]};
    const int points = min(box.size() - piece.first, most_points);
    if (points <= 0) return;
    const Strands<leg> all(*this, piece.box);
    Tables& tables = *reinterpret_cast<Tables*>(team.scratch);
    auto* counts = reinterpret_cast<Count*>(&tables + 1);
    for (int f = team.rank(); f < field_count; f += team.size()) {
      const auto group = all.group(f);
      counts[f] = {group.strands(), group.sent()};
    }
    for (int p = team.rank(); p < points; p += team.size()) {
      const Int3 point = box.point(piece.first + p);
      tables.places[p] = {dot(all.from_strides(), point), dot(all.to_strides(), point), point.x};
    }
    team.barrier();
    int total = 0;
    for (int f = 0; f < field_count; ++f) total += counts[f].strands;
    for (int first = 0; first < total; first += most_strands) {
      const int strands = min(total - first, most_strands);
      if (first > 0) team.barrier();
      for (int s = team.rank(); s < strands; s += team.size())
        tables.strands[s] = nth(all, counts, first + s);
      team.barrier();
      all.with_rule([&](const auto& rule) { carry(team, tables, strands, points, rule); });
    }
  }
};

template <Leg leg>
void launch(const char* label, const MoveList& moves, const FieldList& fields, const Pack& pack,
            DeviceSpan<Parcel> parcels, Real* message) {
  if (moves.empty()) return;
  const MoveArguments given{moves.jobs(), fields.device(), fields.size(), pack, parcels, message};
  const auto& boxes = moves.boxes();
  if constexpr (backend::simd_teams) {
    BoxLoop<move_run>::outer(label, boxes, MoveOnCore<leg>{given});
  } else {
    const MoveOnTeam<leg> kernel{given, boxes.pieces().device(), boxes.extents().device()};
    backend::launch_teams(label, boxes.pieces().size(), kernel.scratch_size(), kernel);
  }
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
