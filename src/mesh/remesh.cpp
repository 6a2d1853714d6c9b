// Changing the tree or its distribution, and carrying the state across.
#include <algorithm>

#include "mesh/mesh.hpp"

namespace tumult {
namespace {

// For each new leaf, the first of the old ones that it overlaps. No leaf changes by more than one
// level, and both lists follow the Morton curve.
std::vector<int> find_sources(const Tree& before, const Tree& after) {
  std::vector<int> sources;
  for (int old = 0; static_cast<int>(sources.size()) < after.size();) {
    const int finer = after.leaves()[sources.size()].level - before.leaves()[old].level;
    sources.insert(sources.end(), finer > 0 ? after.children() : 1, old);
    old += finer < 0 ? after.children() : 1;
  }
  return sources;
}

// A child holds what its parent held, a parent what any child held. New blocks count from zero.
MeshRecord inherit(const MeshRecord& old, const Tree& before, const Tree& after,
                   const std::vector<int>& sources) {
  const std::size_t per_block = old.idle_ids.size() / old.ids.size();
  MeshRecord record{std::vector<IdSet>(after.size()), std::vector<int>(after.size()),
                    std::vector<std::uint8_t>(after.size() * per_block), old.blocks_gained,
                    old.blocks_lost};
  for (int id = 0; id < after.size(); ++id) {
    const int source = sources[id],
              finer = after.leaves()[id].level - before.leaves()[source].level;
    for (int n = 0; n < (finer < 0 ? after.children() : 1); ++n)
      record.ids[id] = record.ids[id] | old.ids[source + n];
    if (finer < 0) record.blocks_lost += after.children() - 1;
    if (finer > 0 && id > 0 && sources[id - 1] == source) ++record.blocks_gained;
    if (finer != 0) continue;
    record.coarsen_votes[id] = old.coarsen_votes[source];
    std::copy_n(old.idle_ids.data() + source * per_block, per_block,
                record.idle_ids.data() + id * per_block);
  }
  return record;
}

// The first point, in its parent, of the part that a child covers.
Int3 corner_in_parent(const Shape& shape, const Location& child) {
  return Int3{child.index.x & 1, child.index.y & 1, child.index.z & 1} * shape.coarse().cells;
}

// The moves that fill block `id` of the new tree.
void add_moves(std::vector<Move>& moves, const MeshSpec& spec, Element element, const Tree& before,
               int source, const Location& location, int id) {
  const Shape& shape = spec.shape;
  const int finer = location.level - before.leaves()[source].level;
  const Int3 stagger = shape.stagger(element.centring, element.index);
  const Box half = shape.coarse().interior(element.centring, element.index);
  const auto port = [&](int block, const Int3& first) {
    return port_at(shape, block, Part::copy0, element, first);
  };
  if (finer == 0) {
    moves.push_back(
        copy_move(port(source, {}), port(id, {}), shape.cells + stagger, element.centring));
  } else if (finer > 0) {
    const Box stencil = half.grown(shape.used());
    moves.push_back(copy_move(port(source, corner_in_parent(shape, location) + stencil.lo),
                              port_at(shape, id, Part::coarse, element, stencil.lo),
                              stencil.extent(), element.centring));
  } else {
    for (int child = source; child < source + before.children(); ++child) {
      const Int3 corner = corner_in_parent(shape, before.leaves()[child]);
      // The plane between two children comes from the lower.
      const Int3 skip = stagger * Int3{min(corner.x, 1), min(corner.y, 1), min(corner.z, 1)};
      moves.push_back(restrict_move(shape, port(child, 2 * skip), port(id, corner + skip),
                                    half.extent() - skip, Int3{1, 1, 1} - stagger, element.centring,
                                    spec.radial(before.leaves()[child])));
    }
  }
}

}  // namespace

bool Mesh::adapt(const std::vector<Vote>& votes) {
  std::vector<int> counts = coarsen_votes_, requests;  // ~id asks to split, id is ready to merge
  for (int b = 0; b < blocks(); ++b) {
    const int level = location(b).level;
    counts[b] = votes[b] == Vote::coarsen && level > 0 ? min(counts[b], INT32_MAX - 1) + 1 : 0;
    if (votes[b] == Vote::refine && level < spec_.top_level) requests.push_back(~(first_id() + b));
    if (counts[b] >= max(spec_.derefine_count, 1)) requests.push_back(first_id() + b);
  }
  std::vector<int> split, ready;
  for (const int request : ranks::gather(requests)) {
    (request < 0 ? split : ready).push_back(request < 0 ? ~request : request);
  }
  if (split.empty() && !tree_.can_merge_any(ready)) {
    coarsen_votes_ = std::move(counts);
    return false;
  }
  Tree tree = tree_;
  tree.adapt(split, ready);
  remesh(std::move(tree),
         {ids_, ranks::gather(counts), ranks::gather(idle_ids_), blocks_gained_, blocks_lost_});
  return true;
}

bool Mesh::rebalance() {
  if (ranks::count() == 1) return false;
  const std::vector<double> cost = costs(tree_, ids_);
  const double imbalance = distribution_.imbalance(cost);
  if (imbalance <= 1 + spec_.balance_tolerance ||
      Distribution(cost, ranks::count()).imbalance(cost) >= imbalance) {
    return false;
  }
  remesh(tree_, record());
  return true;
}

// Blocks that stay as and where they are keep their memory.
void Mesh::remesh(Tree tree, MeshRecord record) {
  const std::vector<int> sources = find_sources(tree_, tree);
  record = inherit(record, tree_, tree, sources);
  Distribution distribution(costs(tree, record.ids), ranks::count());
  GhostPlan plan = plan_ghosts(spec_, tree, distribution, ranks::rank(), fields_);
  const int first = distribution.first(ranks::rank()), count = distribution.count(ranks::rank());

  const std::vector<Element> elements = elements_of(fields_, remeshed_fields_.host());
  std::vector<Move> moves;
  std::vector<Prolong> prolongs;
  std::vector<BlockNeeds> new_needs;
  std::vector<int> kept_from(count, -1);
  for (int id = 0; id < tree.size(); ++id) {
    const int source = sources[id], b = id - first;
    const int finer = tree.leaves()[id].level - tree_.leaves()[source].level;
    const bool mine = b >= 0 && b < count;
    const bool from_me =
        source < first_id() + blocks() && source + (finer < 0 ? tree.children() : 1) > first_id();
    if (mine) {
      new_needs.push_back(needs_of(record.ids[id], plan.surroundings[b]));
      new_needs.back().coarse = new_needs.back().coarse || finer > 0;
    }
    if (mine && from_me && finer == 0) {
      kept_from[b] = source - first_id();
    } else if (mine || from_me) {
      for (const Element element : elements) {
        add_moves(moves, spec_, element, tree_, source, tree.leaves()[id], id);
        if (mine && finer > 0) {
          prolongs.push_back({b, shape().interior(element.centring, element.index),
                              element.centring, element.index, spec_.radial(tree.leaves()[id]),
                              true});
        }
      }
    }
  }

  auto storage = std::make_unique<Storage>(fields_, shape(), pool_, count);
  for (const Field field : fields_.with(flag::on_demand)) storage->set_active(field, active(field));
  check_memory(storage->demand(new_needs, *storage_, kept_from), count - blocks());

  // Children are prolonged from their parent and its ghosts. Filling those also sets the faces that
  // two levels share, which distributing the same blocks anew must not.
  if (tree.leaves() != tree_.leaves()) {
    remeshed_fields_.size() == ghost_fields_.size() ? fill_ghosts()
                                                    : fill_ghosts(remeshed_fields_, current_);
  }
  for (int b = 0; b < count; ++b) {
    if (kept_from[b] >= 0) storage->adopt(b, *storage_, kept_from[b]);
  }
  storage->provide(new_needs);
  Transfer transfer(fields_);
  transfer.plan(std::move(moves), distribution_, distribution);
  transfer.run(remeshed_fields_, pack(), storage->pack(current_), ids_);
  ProlongList children;
  children.assign(prolongs);
  ghosts_.prolong(children, remeshed_fields_, storage->pack(current_));

  storage_ = std::move(storage);
  install(std::move(tree), std::move(distribution), std::move(record), std::move(plan));
  storage_->provide(needs(ids_));
}

}  // namespace tumult
