// Changing the tree or its distribution, and carrying the state across. Blocks that stay as and
// where they are keep their memory, and those that nothing touches keep their plans.
#include <algorithm>

#include "mesh/mesh.hpp"

namespace tumult {
namespace {

// What a block passes to one of its heirs, besides its fields.
struct Legacy {
  Location source, heir;
  int block;  // the source, on its own rank
  IdSet ids;
  int coarsen_votes;
  std::array<std::uint8_t, IdSet::capacity> idle_ids;
};

// The first point, in its parent, of the part that a child covers.
Int3 corner_in_parent(const Shape& shape, const Location& child) {
  return Int3{child.index.x & 1, child.index.y & 1, child.index.z & 1} * shape.coarse().cells;
}

// The heir has this number until the gaps are closed. A child is first given its coarse part.
Move move_of(const MeshSpec& spec, Element element, const Legacy& legacy, int heir) {
  const Shape& shape = spec.shape;
  const int finer = legacy.heir.level - legacy.source.level;
  const Int3 stagger = shape.stagger(element.centring, element.index);
  const Box half = shape.coarse().interior(element.centring, element.index);
  const auto port = [&](int block, const Int3& first) {
    return port_at(shape, block, Part::copy0, element, first);
  };
  if (finer == 0)
    return copy_move(port(legacy.block, {}), port(heir, {}), shape.cells + stagger,
                     element.centring);
  if (finer > 0) {
    const Box stencil = half.grown(shape.used());
    return copy_move(port(legacy.block, corner_in_parent(shape, legacy.heir) + stencil.lo),
                     port_at(shape, heir, Part::coarse, element, stencil.lo), stencil.extent(),
                     element.centring);
  }
  const Int3 corner = corner_in_parent(shape, legacy.source);
  // The plane between two children comes from the lower.
  const Int3 skip = stagger * Int3{min(corner.x, 1), min(corner.y, 1), min(corner.z, 1)};
  return restrict_move(shape, port(legacy.block, 2 * skip), port(heir, corner + skip),
                       half.extent() - skip, Int3{1, 1, 1} - stagger, element.centring,
                       weights_of(element, spec.radial(legacy.source)));
}

// The blocks that are new to this rank, along the curve, and the work that fills them. A child
// holds what its parent held, a parent what any child held. Both count their cycles from zero.
class Inheritance {
 public:
  Inheritance(const Mesh& mesh, const std::vector<Field>& fields)
      : source_ids(mesh.blocks()), mesh_(mesh), elements_(elements_of(mesh.fields(), fields)) {
    for (int b = 0; b < mesh.blocks(); ++b) source_ids[b] = mesh.ids(b);
  }

  void give(int rank, const Legacy& legacy) {
    for (const Element element : elements_)
      outgoing.push_back({rank, legacy.block, move_of(mesh_.spec(), element, legacy, 0)});
  }

  void take(int rank, const Legacy& legacy) {
    const bool is_child = legacy.heir.level > legacy.source.level;
    if (heirs.empty() || heirs.back() != legacy.heir) {
      needs.push_back({mesh_.blocks() + static_cast<int>(heirs.size()), {}, is_child});
      heirs.push_back(legacy.heir);
      counters.push_back(legacy.heir == legacy.source ? legacy : Legacy{});
    }
    BlockNeeds& heir = needs.back();
    heir.ids = heir.ids | legacy.ids;
    source_ids.push_back(legacy.ids);
    for (const Element element : elements_) {
      const Move move = move_of(mesh_.spec(), element, legacy, heir.block);
      if (rank == ranks::rank()) {
        local.push_back(move);
      } else {
        incoming.push_back({rank, static_cast<int>(source_ids.size()) - 1, move});
      }
      if (is_child)
        prolongs.push_back({heir.block, mesh_.shape().interior(element.centring, element.index),
                            element.centring, element.index, mesh_.spec().radial(legacy.heir),
                            true});
    }
  }

  std::vector<Location> heirs;
  std::vector<BlockNeeds> needs;
  std::vector<Legacy> counters;
  std::vector<IdSet> source_ids;  // of this rank's blocks, and then of each legacy taken
  std::vector<Move> local;
  std::vector<Request<Move>> outgoing, incoming;
  std::vector<Prolong> prolongs;

 private:
  const Mesh& mesh_;
  std::vector<Element> elements_;
};

}  // namespace

void Mesh::remesh(const std::vector<Location>& split, const std::vector<Location>& merge,
                  std::vector<int> coarsen_votes, double tolerance) {
  const Succession plan = around_.plan(
      split, merge, [this](int b, const Location& heir) { return cost(heir, ids(b), b); },
      tolerance);
  const std::size_t each = fields_.sparse_ids();
  Inheritance work(*this, remeshed_fields_.host());
  auto given = ranks::lists_for<Legacy>(plan.given_to);
  std::vector<Legacy> kept;
  for (const auto& [b, heir, rank] : plan.bequests) {
    Legacy legacy{location(b), heir, b, ids(b), coarsen_votes[b], {}};
    std::copy_n(idle_ids_.data() + b * each, each, legacy.idle_ids.begin());
    (rank == ranks::rank() ? kept : given.at(rank)).push_back(legacy);
    if (rank != ranks::rank()) work.give(rank, legacy);
  }
  auto taken = ranks::trade(std::move(given), plan.taken_from);
  taken[ranks::rank()] = std::move(kept);
  for (const auto& [rank, legacies] : taken) {
    for (const Legacy& legacy : legacies) work.take(rank, legacy);
  }
  check_memory(storage_.shortfall_bytes(work.needs),
               plan.distribution.count(ranks::rank()) - blocks());

  // Children are prolonged from their parent and its ghosts. Filling those also sets the faces that
  // two levels share, which distributing the same blocks anew must not.
  if (!plan.split.empty() || !plan.merged.empty()) {
    if (hooks_.before_remesh) hooks_.before_remesh(*this);
    remeshed_fields_.size() == ghost_fields_.size() ? fill_ghosts()
                                                    : fill_ghosts(remeshed_fields_, current_);
  }
  storage_.provide(work.needs);
  Transfer transfer(fields_);
  transfer.assign(work.local, work.outgoing, work.incoming);
  transfer.run(remeshed_fields_, pack(), work.source_ids);
  ProlongList children;
  children.assign(work.prolongs);
  ghosts_.prolong(children, remeshed_fields_, pack());

  change_ = around_.carry_out(plan, work.heirs);
  storage_.renumber(change_);
  coarsen_votes_ = std::move(coarsen_votes);
  change_.carry(coarsen_votes_);
  change_.carry(idle_ids_, {}, each);
  change_.carry(ids_);
  for (std::size_t n = 0; n < work.heirs.size(); ++n) {
    const int b = change_.added[n];
    ids_[b] = work.needs[n].ids;
    coarsen_votes_[b] = work.counters[n].coarsen_votes;
    std::copy_n(work.counters[n].idle_ids.begin(), each, idle_ids_.data() + b * each);
  }
  const int siblings = (1 << shape().dimensions) - 1;
  blocks_gained_ += siblings * std::ssize(plan.split);
  blocks_lost_ += siblings * std::ssize(plan.merged);
  storage_.provide(follow_change());
}

}  // namespace tumult
