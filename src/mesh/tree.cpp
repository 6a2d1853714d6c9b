#include "mesh/tree.hpp"

#include <algorithm>
#include <numeric>

#include "base/errors.hpp"

namespace tumult {
namespace {

constexpr int unnumbered_leaf = -1;

int floor_div(std::int64_t a, std::int64_t b) {
  return static_cast<int>(a / b - (a % b < 0 ? 1 : 0));
}

Location ancestor(const Location& location, int level) {
  const int up = location.level - level;
  return {level, {location.index.x >> up, location.index.y >> up, location.index.z >> up}};
}

// The order of interleaved bits, x least significant: the axis with the highest differing bit
// decides.
bool morton_less(const Int3& a, const Int3& b) {
  int axis = 2;
  for (const int other : {1, 0}) {
    const int best = a[axis] ^ b[axis], bits = a[other] ^ b[other];
    if (best < bits && best < (best ^ bits)) axis = other;
  }
  return a[axis] < b[axis];
}

}  // namespace

// A closed box of cell corners on one level.
struct Tree::Query {
  int level;
  Vec3<std::int64_t> low, high;
  std::vector<Neighbour>& found;
};

Tree::Tree(const MeshSpec& spec) : shape_(spec.shape), roots_(spec.root_blocks()), periodic_{} {
  for (int axis = 0; axis < shape_.dimensions; ++axis) periodic_[axis] = spec.periodic(axis);
  nodes_.assign(Box{{}, roots_}.size(), unnumbered_leaf);
  renumber();
}

Tree::Tree(const MeshSpec& spec, const std::vector<Location>& leaves) : Tree(spec) {
  for (const Location& leaf : leaves) {
    const bool on_a_level = leaf.level >= 0 && leaf.level <= spec.top_level;
    const Int3 root = on_a_level ? ancestor(leaf, 0).index : roots_;
    if (shape_.used() * leaf.index != leaf.index ||
        intersection({root, root + Int3{1, 1, 1}}, {{}, roots_}).empty()) {
      throw InputError(
          "a block lies outside the mesh, or on a level that parthenon/mesh/numlevel does not "
          "allow");
    }
    create(leaf);
  }
  renumber();
  if (leaves_ != leaves) throw InputError("the blocks do not form a mesh");
}

std::size_t Tree::bytes() const {
  return nodes_.capacity() * sizeof(int) + leaves_.capacity() * sizeof(Location);
}

Location Tree::child(const Location& parent, int which) const {
  return {parent.level + 1,
          2 * parent.index + shape_.used() * Int3{which & 1, which >> 1 & 1, which >> 2}};
}

int Tree::leaf_at(const Location& location) const {
  int level = 0;
  return ~nodes_[find_node(location, level)];
}

void Tree::find_near(const Location& block, int reach, std::vector<Neighbour>& found) const {
  found.clear();
  Query query{block.level, {}, {}, found};
  Box roots{{}, {1, 1, 1}};
  for (int axis = 0; axis < shape_.dimensions; ++axis) {
    const std::int64_t n = shape_.cells[axis];
    query.low[axis] = block.index[axis] * n - reach;
    query.high[axis] = (block.index[axis] + 1) * n + reach;
    roots.lo[axis] = floor_div(query.low[axis] - 1, n << block.level);
    roots.hi[axis] = floor_div(query.high[axis], n << block.level) + 1;
    if (periodic_[axis]) continue;
    roots.lo[axis] = max(roots.lo[axis], 0);
    roots.hi[axis] = min(roots.hi[axis], roots_[axis]);
  }
  for_each_point(roots, [&](const Int3& root) {
    int level = 0;
    search(query, find_node({0, root}, level), {0, root});
  });
}

// The node itself touches the query. A child does if the plane between the children lets it.
void Tree::search(const Query& query, int node, const Location& location) const {
  if (nodes_[node] < 0) return query.found.push_back({~nodes_[node], location});
  const int finer = location.level + 1 - query.level;
  int upper_only = 0, lower_only = 0;
  for (int axis = 0; axis < shape_.dimensions; ++axis) {
    const std::int64_t middle = (2 * std::int64_t{location.index[axis]} + 1) * shape_.cells[axis]
                                << max(-finer, 0);
    if (query.low[axis] << max(finer, 0) > middle) upper_only |= 1 << axis;
    if (query.high[axis] << max(finer, 0) < middle) lower_only |= 1 << axis;
  }
  for (int which = 0; which < children(); ++which) {
    if ((which & lower_only) != 0 || (~which & upper_only) != 0) continue;
    search(query, nodes_[node] + which, child(location, which));
  }
}

// The node at the location, or the leaf that covers it.
int Tree::find_node(const Location& location, int& level_reached) const {
  Int3 root = ancestor(location, 0).index;
  for (int axis = 0; axis < 3; ++axis)
    root[axis] -= floor_div(root[axis], roots_[axis]) * roots_[axis];
  int node = root.x + roots_.x * (root.y + roots_.y * root.z);
  for (level_reached = 0; level_reached < location.level && nodes_[node] >= 0;) {
    const Int3 index = ancestor(location, ++level_reached).index;
    node = nodes_[node] + (index.x & 1) + 2 * (index.y & 1) + 4 * (index.z & 1);
  }
  return node;
}

void Tree::create(const Location& location) {
  for (int level = 0;;) {
    const int node = find_node(location, level);
    if (level == location.level) return;
    split_node(node, ancestor(location, level));
  }
}

// The 2:1 rule holds as long as every node with children has all the neighbours of its own level.
void Tree::split_node(int node, const Location& location) {
  nodes_[node] = static_cast<int>(nodes_.size());
  nodes_.resize(nodes_.size() + children(), unnumbered_leaf);
  Box around = Box{location.index, location.index + Int3{1, 1, 1}}.grown(shape_.used());
  for (int axis = 0; axis < shape_.dimensions; ++axis) {
    if (periodic_[axis]) continue;
    around.lo[axis] = max(around.lo[axis], 0);
    around.hi[axis] = min(around.hi[axis], roots_[axis] << location.level);
  }
  for_each_point(around, [&](const Int3& index) { create({location.level, index}); });
}

// Siblings that are all leaves have consecutive ids.
std::vector<Location> Tree::mergeable(std::span<const int> ready) const {
  std::vector<Location> parents;
  std::vector<Neighbour> near;
  const int last = children() - 1;
  for (std::size_t n = 0; n + last < ready.size(); ++n) {
    const Location& first = leaves_[ready[n]];
    if (first.level == 0 || ready[n + last] != ready[n] + last) continue;
    const Location parent = ancestor(first, first.level - 1);
    if (first != child(parent, 0) || leaves_[ready[n + last]] != child(parent, last)) continue;
    find_near(parent, 0, near);
    if (std::ranges::all_of(
            near, [&](const Neighbour& leaf) { return leaf.location.level <= first.level; })) {
      parents.push_back(parent);
    }
  }
  return parents;
}

bool Tree::can_merge_any(std::span<const int> ready) const { return !mergeable(ready).empty(); }

void Tree::adapt(std::span<const int> split, std::span<const int> ready) {
  for (const int id : split) create(child(leaves_[id], 0));
  for (const Location& parent : mergeable(ready)) {
    int level = 0;
    nodes_[find_node(parent, level)] = unnumbered_leaf;
  }
  renumber();
}

void Tree::refine_box(int level, const Box& blocks) {
  for_each_point(blocks, [&](const Int3& index) { create({level, index}); });
  renumber();
}

// Lists the leaves in Morton order, and drops the nodes of merged families.
void Tree::renumber() {
  const Box roots{{}, roots_};
  std::vector<Int3> order;
  for_each_point(roots, [&](const Int3& root) { order.push_back(root); });
  std::sort(order.begin(), order.end(), morton_less);
  std::vector<int> nodes(order.size());
  nodes.reserve(nodes_.size());
  leaves_.clear();
  leaves_.reserve(nodes_.size() - (nodes_.size() - order.size()) / children());
  for (const Int3& root : order) {
    const int node = root.x + roots_.x * (root.y + roots_.y * root.z);
    copy_subtree(node, node, {0, root}, nodes);
  }
  nodes_ = std::move(nodes);
}

void Tree::copy_subtree(int from, int to, const Location& location, std::vector<int>& nodes) {
  if (nodes_[from] < 0) {
    nodes[to] = ~size();
    leaves_.push_back(location);
    return;
  }
  const int first = nodes[to] = static_cast<int>(nodes.size());
  nodes.resize(nodes.size() + children());
  for (int which = 0; which < children(); ++which) {
    copy_subtree(nodes_[from] + which, first + which, child(location, which), nodes);
  }
}

Box blocks_covering(const MeshSpec& spec, const StaticRegion& region) {
  // An edge that is meant to lie between two blocks may miss by rounding.
  constexpr double slack = 1e-9;
  Box blocks{{}, {1, 1, 1}};
  for (int axis = 0; axis < spec.shape.dimensions; ++axis) {
    const int across = spec.root_blocks()[axis] << region.level;
    const double scale = across / (spec.high[axis] - spec.low[axis]);
    const double low = std::floor((region.low[axis] - spec.low[axis]) * scale + slack);
    const double high = std::ceil((region.high[axis] - spec.low[axis]) * scale - slack);
    blocks.lo[axis] = std::clamp(static_cast<int>(low), 0, across - 1);
    blocks.hi[axis] = std::clamp(static_cast<int>(high), blocks.lo[axis] + 1, across);
  }
  return blocks;
}

}  // namespace tumult
