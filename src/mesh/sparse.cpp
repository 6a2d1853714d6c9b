// Deciding, once a cycle, which ids each block holds.
//
// A material moves at most a cell a stage, and a block needs it as soon as it is in the block's
// ghosts. So each block reports, for each of its 27 zones (within reach of these sides, or
// anywhere), what is there, and the neighbour in that direction gets it.
#include "exec/loops.hpp"
#include "mesh/mesh.hpp"

namespace tumult {
namespace {

constexpr int anywhere = 13;    // the middle zone
constexpr int widest_step = 3;  // in levels, between a block and those that may need what it holds

struct IdsOfBlock {
  int id;
  IdSet ids;
};

// Bit 0 if near the low side, bit 1 always, bit 2 if near the high side; bits are `step` apart.
TUMULT_INLINE Tally zones_along(int index, int cells, int reach, int step) {
  return (index < reach ? 1 : 0) | 1 << step | (index >= cells - reach ? 1 << 2 * step : 0);
}

void find_zones(const Mesh& mesh, DeviceSpan<const int> reaches, const Array<Tally>& zones) {
  const FieldView field = mesh.view(mesh.fields().sparse_controller());
  const DeviceSpan<const IdSet> ids = mesh.pack().ids;
  const DeviceSpan<Tally> slots = zones.span();
  const Int3 cells = mesh.shape().cells;
  par_for(
      "clear zones", static_cast<std::int64_t>(zones.size()),
      TUMULT_LAMBDA(std::int64_t n) { slots[n] = 0; });
  for (const Partition& partition : mesh.partitions()) {
    Loop<no_ghost>::outer(
        "find zones", mesh.space(partition.several),
        TUMULT_LAMBDA(const Loop<no_ghost>::Range& range, int b) {
          const int reach = reaches[b];
          for (const int id : ids[b]) {
            const BlockView q = field(b, id);
            inner_tally(range, BitOr<Tally>(), &slots[std::int64_t{b} * field.ids + id],
                        [&](auto at) {
                          const Tally zones_of_cell = zones_along(at.ijk.x, cells.x, reach, 1) *
                                                      (zones_along(at.ijk.y, cells.y, reach, 3) *
                                                       zones_along(at.ijk.z, cells.z, reach, 9));
                          return q(at) != 0 ? zones_of_cell : 0;
                        });
          }
        });
  }
}

// The zone of a block that faces another, and the gap between them in the first one's cells.
std::pair<int, double> bearing(const Shape& shape, const Location& own, const Location& other) {
  const double size = std::ldexp(1, own.level - other.level);
  int zone = anywhere;
  double gap = 0;
  for (int axis = 0, step = 1; axis < shape.dimensions; ++axis, step *= 3) {
    const double low = size * other.index[axis] - own.index[axis], high = low + size;
    zone += low >= 1 ? step : high <= 0 ? -step : 0;
    gap = max(gap, max(low - 1, -high) * shape.cells[axis]);
  }
  return {zone, gap};
}

}  // namespace

void Mesh::find_dependents(int stages) {
  const int travel = shape().ghosts + stages, multilevel = spec_.top_level > 0 ? 1 : 0;
  bool small_blocks = false;  // then blocks that do not touch can be within reach
  for (int axis = 0; axis < shape().dimensions; ++axis) {
    small_blocks = small_blocks || shape().cells[axis] < travel << multilevel;
  }
  const profile::Region timed(profile::Region::kernel, "(finding dependents)");
  std::vector<int> reach(blocks(), travel);
  const auto parts = host::in_stretches(blocks(), [&](int first, int end) {
    std::vector<Dependent> found;
    std::vector<Neighbour> near;
    for (int b = first; b < end; ++b) {
      tree_.find_near(location(b), small_blocks ? travel << widest_step * multilevel : 0, near);
      for (const Neighbour& other : near) {
        const int coarser = location(b).level - other.location.level;
        if (coarser != 0) reach[b] = 2 * travel;
        const auto [zone, gap] = bearing(shape(), location(b), other.location);
        if (gap < travel << std::clamp(coarser, multilevel, widest_step))
          found.push_back({b, other.id, gap > 0 ? anywhere : zone});
      }
    }
    return found;
  });
  dependents_.clear();
  for (const auto& part : parts) dependents_.insert(dependents_.end(), part.begin(), part.end());
  reach_.assign(std::move(reach));
}

std::vector<IdSet> Mesh::needed_ids(int stages) {
  if (reach_.empty()) find_dependents(stages);
  const std::size_t per_block = fields_.sparse_ids();
  tallies_.resize(blocks() * per_block);
  find_zones(*this, reach_.device(), tallies_);
  const std::vector<Tally> zones = tallies_.to_vector();

  std::vector<IdSet> needed(blocks());
  std::vector<IdsOfBlock> elsewhere;
  for (const Dependent& dependent : dependents_) {
    const IdSet held = ids(dependent.block);
    IdSet reaching = held;  // the only material of a block is in all of it
    for (const int id : held.size() > 1 ? held : IdSet{}) {
      if ((zones[dependent.block * per_block + id] >> dependent.zone & 1) == 0)
        reaching = reaching - IdSet::only(id);
    }
    const int b = dependent.id - first_id();
    if (b >= 0 && b < blocks()) {
      needed[b] = needed[b] | reaching;
    } else if (ids_[dependent.id].size() > 1 || !(reaching - ids_[dependent.id]).empty()) {
      elsewhere.push_back({dependent.id, reaching});
    }
  }
  for (const IdsOfBlock& request : ranks::gather(elsewhere)) {
    const int b = request.id - first_id();
    if (b >= 0 && b < blocks()) needed[b] = needed[b] | request.ids;
  }
  return needed;
}

void Mesh::update_ids(int stages) {
  IdSet in_use;
  for (const IdSet held : ids_) in_use = in_use | held;
  if (!spec_.sparse || in_use.size() < 2) return;

  // Ghosts nearly as wide as a block can reach down through any number of levels.
  bool unbounded = false;
  for (int axis = 0; axis < shape().dimensions && spec_.top_level > widest_step; ++axis)
    unbounded = unbounded || 2 * shape().ghosts > shape().cells[axis];
  std::vector<IdSet> needed = unbounded ? std::vector(blocks(), in_use) : needed_ids(stages);
  for (int b = 0; b < blocks(); ++b) needed[b] = completed(needed[b], location(b));
  std::vector<std::uint8_t> idle = idle_ids_;
  std::vector<IdsOfBlock> changes;
  for (int b = 0; b < blocks(); ++b) {
    IdSet held = ids(b) | needed[b];
    for (const int id : held) {
      std::uint8_t& cycles = idle[std::size_t{1} * b * fields_.sparse_ids() + id];
      cycles = needed[b].has(id) ? 0 : min(cycles + 1, UINT8_MAX);
      if (cycles <= spec_.dealloc_count || !spec_.free_ids) continue;
      held = held - IdSet::only(id);
      cycles = 0;
    }
    if (held != ids(b)) changes.push_back({first_id() + b, held});
  }
  changes = ranks::gather(changes);
  if (!changes.empty()) {
    std::vector<IdSet> all = ids_;
    for (const IdsOfBlock& change : changes) all[change.id] = change.ids;
    check_memory(storage_->demand(needs(all)));
    ids_ = std::move(all);
    storage_->provide(needs(ids_));
    ghosts_.forget_ids();
    make_partitions();
    touch();  // the ghosts of a new id are zero, whatever the neighbours hold
  }
  idle_ids_ = std::move(idle);
}

}  // namespace tumult
