#include "mesh/remesh/sparse.hpp"

#include "exec/loops.hpp"
#include "mesh/mesh.hpp"

namespace tumult {
namespace {

constexpr int anywhere = 13;    // the middle zone
constexpr int widest_step = 3;  // in levels, between a block and those that may need what it holds

int travel_of(const MeshSpec& spec) { return spec.shape.ghosts + spec.stages; }

// Bit 0 if near the low side, bit 1 always, bit 2 if near the high side; bits are `step` apart.
TUMULT_INLINE Tally zones_along(int index, int cells, int reach, int step) {
  return (index < reach ? 1 : 0) | 1 << step | (index >= cells - reach ? 1 << 2 * step : 0);
}

void find_zones(const Mesh& mesh, DeviceSpan<const int> reaches, const Array<Tally>& zones) {
  const FieldView field = mesh.view(mesh.fields().sparse_controller());
  const DeviceSpan<const IdSet> ids = mesh.pack().ids;
  const DeviceSpan<Tally> slots = zones.span();
  const Int3 cells = mesh.shape().cells;
  const std::int64_t each = mesh.fields().sparse_ids();
  par_for(
      "clear zones", static_cast<std::int64_t>(zones.size()),
      TUMULT_LAMBDA(std::int64_t n) { slots[n] = 0; });
  for (const Partition& partition : mesh.partitions()) {
    Loop<no_ghost, Order::bovi>::outer(
        "find zones", mesh.space(partition.several),
        TUMULT_LAMBDA(const Loop<no_ghost, Order::bovi>::Range& range, int b) {
          const int reach = reaches[b];
          for (const int id : ids[b]) {
            const BlockView q = field(b, id);
            inner_tally(range, BitOr<Tally>(), &slots[b * each + id], [&](auto at) {
              const Tally zones_of_cell = zones_along(at.ijk.x, cells.x, reach, 1) *
                                          (zones_along(at.ijk.y, cells.y, reach, 3) *
                                           zones_along(at.ijk.z, cells.z, reach, 9));
              return q(at) != 0 ? zones_of_cell : 0;
            });
          }
        });
  }
}

}  // namespace

int sparse_reach(const MeshSpec& spec) {
  const int reach = travel_of(spec) << (spec.top_level > 0 ? 1 : 0);
  for (int axis = 0; axis < spec.shape.dimensions; ++axis) {
    if (spec.shape.cells[axis] < reach) return reach;
  }
  return 0;
}

void SparseNeeds::mesh_changed(const Mesh& mesh, const MeshChange& change) {
  const Neighbourhood& around = mesh.neighbourhood();
  const bool beyond_touch = sparse_reach(mesh.spec()) > 0;
  change.carry(zones_, 0U, mesh.fields().sparse_ids());
  change.carry(needed_);
  change.carry(stale_);
  reach_.resize(change.blocks);
  for (const int b : change.touched) {
    const auto is_on_another_level = [&](const Neighbour& other) {
      return other.location.level != around.location(b).level && (beyond_touch || other.touches);
    };
    const bool wide = std::ranges::any_of(around.neighbours(b), is_on_another_level);
    reach_.set(b, travel_of(mesh.spec()) * (wide ? 2 : 1));
    stale_[b] = 1;
  }
  for (const int b : around.border()) stale_[b] = 1;
  reach_.publish();
}

void SparseNeeds::measure(const Mesh& mesh, Readback& readback) {
  const auto is_mixed = [](const Partition& blocks) { return !blocks.several.empty(); };
  if (std::ranges::none_of(mesh.partitions(), is_mixed)) return;
  found_.resize(std::size_t{1} * mesh.blocks() * mesh.fields().sparse_ids());
  find_zones(mesh, reach_.device(), found_);
  readback.read(found_, read_);
}

IdSet SparseNeeds::reaching(const Mesh& mesh, int b) const {
  const MeshSpec& spec = mesh.spec();
  const int each = mesh.fields().sparse_ids(), multilevel = spec.top_level > 0 ? 1 : 0;
  const int travel = sparse_reach(spec) > 0 ? travel_of(spec) : 0;
  IdSet found;
  for (const Neighbour& source : mesh.neighbourhood().neighbours(b)) {
    const IdSet more = mesh.ids(source.block) - found;
    if (more.empty()) continue;
    const auto [direction, gap] = bearing(spec.shape, source.location, mesh.location(b));
    const int coarser = source.location.level - mesh.location(b).level;
    if (gap > 0 && gap >= travel << std::clamp(coarser, multilevel, widest_step)) continue;
    const int zone = anywhere + (gap > 0 ? 0 : dot(direction, Int3{1, 3, 9}));
    for (const int id : more) {
      if ((zones_[std::size_t{1} * source.block * each + id] >> zone & 1) != 0)
        found = found | IdSet::only(id);
    }
  }
  return found;
}

const std::vector<IdSet>& SparseNeeds::update(const Mesh& mesh) {
  const Neighbourhood& around = mesh.neighbourhood();
  const std::size_t each = mesh.fields().sparse_ids(), own = mesh.blocks() * each;
  std::swap(zones_, before_);
  zones_.assign(own, 0);
  for (int b = 0; b < mesh.blocks(); ++b) {
    const IdSet held = mesh.ids(b);
    for (const int id : held) {  // the only material of a block is in all of it
      const std::size_t n = b * each + id;
      zones_[n] = held.size() > 1 ? static_cast<std::uint32_t>(read_[n]) : UINT32_MAX;
    }
  }
  around.share(zones_, each);
  before_.resize(zones_.size());
  for (std::size_t n = 0; n < own; ++n) {
    if (zones_[n] == before_[n]) continue;
    for (const Neighbour& other : around.neighbours(static_cast<int>(n / each))) {
      if (other.block < mesh.blocks()) stale_[other.block] = 1;
    }
  }
  if (!std::ranges::equal(std::span(zones_).subspan(own), std::span(before_).subspan(own))) {
    for (const int b : around.border()) stale_[b] = 1;
  }
  for (int b = 0; b < mesh.blocks(); ++b) {
    if (std::exchange(stale_[b], 0) != 0)
      needed_[b] = mesh.completed(reaching(mesh, b), mesh.location(b));
  }
  return needed_;
}

}  // namespace tumult
