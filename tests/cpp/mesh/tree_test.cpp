#include "mesh/topology/tree.hpp"

#include <algorithm>
#include <set>

#include "base/errors.hpp"
#include "sandbox.hpp"

namespace tumult::test {
namespace {

// What a leaf covers, in blocks of the top level.
Box extent_of(const MeshSpec& spec, const Location& leaf) {
  const int size = 1 << (spec.top_level - leaf.level);
  return {size * leaf.index, size * leaf.index + Int3{1, 1, 1} + (size - 1) * spec.shape.used()};
}

bool touch(const MeshSpec& spec, const Location& a, const Location& b) {
  const Box first = extent_of(spec, a), second = extent_of(spec, b);
  for (int axis = 0; axis < spec.shape.dimensions; ++axis) {
    const int period = spec.periodic(axis) ? spec.root_blocks()[axis] << spec.top_level : 0;
    bool meet = false;
    for (const int shift : {-period, 0, period})
      meet |=
          first.lo[axis] <= second.hi[axis] + shift && second.lo[axis] + shift <= first.hi[axis];
    if (!meet) return false;
  }
  return true;
}

void sort_by_interleaved_bits(const MeshSpec& spec, Leaves& leaves) {
  const auto key = [&](const Location& leaf) {
    const Int3 corner = extent_of(spec, leaf).lo;
    std::uint64_t bits = 0;
    for (int n = 0; n < 36; ++n) bits |= std::uint64_t{(corner[n % 3] >> n / 3 & 1) != 0} << n;
    return bits;
  };
  std::sort(leaves.begin(), leaves.end(), [&](auto a, auto b) { return key(a) < key(b); });
}

Leaves children_of(const MeshSpec& spec, const Location& parent) {
  Leaves children;
  for_each_point({{}, Int3{1, 1, 1} + spec.shape.used()}, [&](const Int3& which) {
    children.push_back({parent.level + 1, 2 * parent.index + which});
  });
  return children;
}

bool has_finer_neighbour(const MeshSpec& spec, const Leaves& leaves, Location leaf, int by) {
  return std::any_of(leaves.begin(), leaves.end(), [&](const Location& other) {
    return other.level >= leaf.level + by && touch(spec, leaf, other);
  });
}

// Splits, then splits more until the 2:1 rule holds, then merges: all by comparing every pair.
Leaves adapted(const MeshSpec& spec, Leaves leaves, Leaves split, const Leaves& ready) {
  while (!split.empty()) {
    for (const Location& leaf : split) {
      if (std::erase(leaves, leaf) == 0) continue;
      for (const Location& child : children_of(spec, leaf)) leaves.push_back(child);
    }
    split = leaves;
    std::erase_if(split, [&](auto leaf) { return !has_finer_neighbour(spec, leaves, leaf, 2); });
  }
  Leaves merged = leaves;
  for (const auto& [level, index] : ready) {
    if (level == 0 || (index.x | index.y | index.z) % 2 != 0) continue;
    const Location parent{level - 1, {index.x / 2, index.y / 2, index.z / 2}};
    const Leaves family = children_of(spec, parent);
    const bool merges = std::all_of(family.begin(), family.end(), [&](const Location& child) {
      return std::count(ready.begin(), ready.end(), child) == 1 &&
             !has_finer_neighbour(spec, leaves, child, 1);
    });
    if (!merges) continue;
    for (const Location& child : family) std::erase(merged, child);
    merged.push_back(parent);
  }
  sort_by_interleaved_bits(spec, merged);
  return merged;
}

class Trees : public testing::TestWithParam<Case> {};
INSTANTIATE_TEST_SUITE_P(Meshes, Trees, testing::ValuesIn(refined_cases()),
                         testing::PrintToStringParamName());

TEST_P(Trees, AdaptAsBruteForceDoes) {
  const MeshSpec spec = GetParam().spec();
  std::mt19937 random(1);
  Tree tree(spec, random_leaves(spec, 1));
  for (int round = 0; round < 30; ++round) {
    const Leaves before = tree.leaves();
    Leaves split, ready, parents;
    for (const Location& leaf : before) {
      if (random() % before.size() < 2 && leaf.level < spec.top_level && round % 3 != 0) {
        split.push_back(leaf);
      } else if (random() % (2UL * tree.children()) != 0) {
        ready.push_back(leaf);
      }
    }
    for (const Location& leaf : ready) {
      if (leaf.level == 0 || child_of(parent_of(leaf), 0) != leaf) continue;
      const auto is_ready = [&](const Location& child) { return std::ranges::count(ready, child); };
      if (std::ranges::all_of(children_of(spec, parent_of(leaf)), is_ready))
        parents.push_back(parent_of(leaf));
    }
    tree.apply(tree.allowed({split, parents}));
    const Leaves after = tree.leaves();
    ASSERT_EQ(after, adapted(spec, before, split, ready)) << round;
    for (const Location& leaf : after) ASSERT_FALSE(has_finer_neighbour(spec, after, leaf, 2));
    EXPECT_EQ(Tree(spec, after).leaves_by_level(), tree.leaves_by_level());
  }
}

TEST_P(Trees, FindTheLeavesThatTouch) {
  const MeshSpec spec = GetParam().spec();
  const Leaves leaves = random_leaves(spec, 4);
  Tree tree(spec, leaves);
  for (int id = 0; id < std::ssize(leaves); ++id) tree.set_number(leaves[id], id);
  std::vector<Neighbour> near;
  for (const Location& leaf : leaves) {
    tree.find_near(leaf, 0, near);
    std::vector<bool> found(leaves.size()), touching;
    for (const Neighbour& other : near) found[other.block] = true;
    for (const Location& other : leaves) touching.push_back(touch(spec, leaf, other));
    ASSERT_EQ(found, touching);
  }
}

// Ranks rely on that to know, unasked, who needs their blocks.
TEST_P(Trees, NeighboursAreMutualAtAnyReach) {
  const MeshSpec spec = GetParam().spec();
  const Leaves leaves = random_leaves(spec, 6);
  Tree tree(spec, leaves);
  for (int id = 0; id < std::ssize(leaves); ++id) tree.set_number(leaves[id], id);
  std::vector<Neighbour> near;
  for (const int reach : {2, 4, 7}) {
    std::multiset<std::pair<int, int>> pairs, reversed;
    for (int id = 0; id < std::ssize(leaves); ++id) {
      tree.find_near(leaves[id], reach, near);
      for (const Neighbour& other : near) {
        pairs.emplace(id, other.block);
        reversed.emplace(other.block, id);
      }
    }
    EXPECT_EQ(pairs, reversed);
  }
}

const MeshSpec three_by_two = Case{"", {4, 4, 1}, {3, 2, 1}, 2, 3, "OOOO"}.spec();

TEST(Tree, RootsFollowTheMortonCurve) {
  const Leaves expected{{0, {0, 0, 0}}, {0, {1, 0, 0}}, {0, {0, 1, 0}},
                        {0, {1, 1, 0}}, {0, {2, 0, 0}}, {0, {2, 1, 0}}};
  EXPECT_EQ(Tree(three_by_two).leaves(), expected);

  const MeshSpec spec = Case{"", {4, 4, 4}, {5, 9, 3}, 2, 0, "OOOOOO"}.spec();
  Leaves roots;
  for_each_point({{}, {5, 9, 3}}, [&](const Int3& index) { roots.push_back({0, index}); });
  sort_by_interleaved_bits(spec, roots);
  EXPECT_EQ(Tree(spec).leaves(), roots);
}

TEST(Tree, RefusesLeavesThatAreNotAMesh) {
  const Leaves roots = Tree(three_by_two).leaves();
  const auto with_first_replaced = [&](Leaves leaves) {
    leaves.insert(leaves.end(), roots.begin() + 1, roots.end());
    return leaves;
  };
  Leaves steep = children_of(three_by_two, roots[0]);
  EXPECT_EQ(Tree(three_by_two, with_first_replaced(steep)).leaves().size(), 9);
  const Leaves finer = children_of(three_by_two, steep.back());
  steep.pop_back();
  steep.insert(steep.end(), finer.begin(), finer.end());
  for (const Leaves& start :
       {Leaves{}, Leaves{roots[0], roots[0]}, Leaves{roots[1], roots[0]}, Leaves{{1, {0, 0, 0}}},
        Leaves{{0, {3, 0, 0}}}, Leaves{{0, {-1, 0, 0}}}, Leaves{{-1, {0, 0, 0}}},
        Leaves{{4, {0, 0, 0}}}, Leaves{{2, {3, 3, 3}}}, steep}) {
    EXPECT_THROW(Tree(three_by_two, with_first_replaced(start)), InputError);
  }
}

TEST(Tree, StaticRegionsReachTheirLevelInWholeFamilies) {
  MeshSpec spec = Case{"", {4, 1, 1}, {4, 1, 1}, 2, 2, "OO"}.spec();
  const auto levels = [&](double low, double high) {
    spec.static_regions = {{{low, 0, 0}, {high, 1, 1}, 2}};
    std::string digits;
    for (const Location& leaf : initial_leaves(spec, {}, true))
      digits += std::to_string(leaf.level);
    return digits;
  };
  EXPECT_EQ(levels(0.26, 0.27), "1122100");
  EXPECT_EQ(levels(0.25, 0.375), "1122100");  // edges that lie between blocks
  EXPECT_EQ(levels(0.25, 0.376), "112222110");
  EXPECT_EQ(levels(0.99, 1), "000122");
  spec.boundaries.fill("periodic");
  EXPECT_EQ(levels(0.99, 1), "1100122");
}

}  // namespace
}  // namespace tumult::test
