// The tree of blocks, of which every rank has a copy. A block's id is its rank along the Morton
// curve. Leaves that touch, if only at a corner, differ by at most one level.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "mesh/mesh_spec.hpp"

namespace tumult {

// A leaf as another block sees it: across a periodic boundary its index lies outside the domain.
struct Neighbour {
  int id;
  Location location;
};

class Tree {
 public:
  // The root blocks.
  explicit Tree(const MeshSpec& spec);

  // The tree that has these leaves. Throws an InputError if there is none.
  Tree(const MeshSpec& spec, const std::vector<Location>& leaves);

  int size() const { return static_cast<int>(leaves_.size()); }
  const std::vector<Location>& leaves() const { return leaves_; }
  int children() const { return 1 << shape_.dimensions; }
  std::size_t bytes() const;

  // The leaf that covers a block of the finest level.
  int leaf_at(const Location& location) const;

  // Replaces `found` by the leaves that touch the block grown by `reach` of its cells, itself
  // included, in an order that does not depend on `reach`.
  void find_near(const Location& block, int reach, std::vector<Neighbour>& found) const;

  // Refines the leaves `split`, and others as the 2:1 rule demands; then merges the families whose
  // members are all in the ascending list `ready` and have no finer neighbour.
  void adapt(std::span<const int> split, std::span<const int> ready);

  // Whether adapt would merge any family, if nothing were split.
  bool can_merge_any(std::span<const int> ready) const;

  // Creates the blocks of one level whose indices lie in the box.
  void refine_box(int level, const Box& blocks);

 private:
  struct Query;
  void search(const Query& query, int node, const Location& location) const;
  int find_node(const Location& location, int& level_reached) const;
  void create(const Location& location);
  void split_node(int node, const Location& location);
  std::vector<Location> mergeable(std::span<const int> ready) const;
  void renumber();
  void copy_subtree(int from, int to, const Location& location, std::vector<int>& nodes);
  Location child(const Location& parent, int which) const;

  Shape shape_;
  Int3 roots_;
  std::array<bool, 3> periodic_;
  // The roots come first, x fastest. A node holds the index of its first child, or ~id if a leaf.
  std::vector<int> nodes_;
  std::vector<Location> leaves_;
};

// The blocks of the region's level that cover it.
Box blocks_covering(const MeshSpec& spec, const StaticRegion& region);

}  // namespace tumult
