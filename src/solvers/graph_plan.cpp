#include "solvers/graph_plan.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

namespace tumult {
namespace {

// A box whose corner is counted in the finest cells, and whose widths are 2^scale of those.
struct Node {
  std::array<int, 3> corner, scale;

  auto operator<=>(const Node&) const = default;  // NOLINT(*-use-nullptr): a false alarm
};

struct Graph {
  GraphPlan plan;
  std::vector<Node> nodes;
  std::vector<int> sides;  // by edge
};

// Its links name blocks by id.
struct LinkedBlock {
  Location location;
  std::array<Link, 6> links;
};

// Those of all ranks, along the curve.
std::vector<LinkedBlock> gather_blocks(const Shape& shape, const Neighbourhood& around) {
  std::vector<int> ids(around.blocks());
  for (int place = 0; place < around.blocks(); ++place)
    ids[around.order()[place]] = around.first_id() + place;
  around.share(ids);
  std::vector<LinkedBlock> own;
  own.reserve(around.blocks());
  for (const int b : around.order()) {
    own.push_back({around.location(b), links_of(around, shape, b)});
    for (Link& link : own.back().links) {
      for (int& other : std::span(link.others, link.count(shape.dimensions))) other = ids[other];
    }
  }
  return ranks::gather(own);
}

class FirstGraph {
 public:
  FirstGraph(const Shape& shape, std::vector<LinkedBlock> blocks)
      : shape_(shape), blocks_(std::move(blocks)) {}

  Graph build(int top_level) {
    for (int id = 0; id < std::ssize(blocks_); ++id) {
      const Location& block = blocks_[id].location;
      for_each_point(shape_.interior(), [&](const Int3& cell) {
        const Int3 index = block.index * shape_.cells + cell,
                   scale = (top_level - block.level) * shape_.used();
        graph_.nodes.push_back({{index.x << scale.x, index.y << scale.y, index.z << scale.z},
                                {scale.x, scale.y, scale.z}});
        for (int side = 0; side < 2 * shape_.dimensions; ++side) add_side(id, cell, side);
        graph_.plan.edge_starts.push_back(static_cast<int>(graph_.sides.size()));
      });
    }
    return std::move(graph_);
  }

 private:
  int node(int id, const Int3& cell) const {
    return ((id * shape_.cells.z + cell.z) * shape_.cells.y + cell.y) * shape_.cells.x + cell.x;
  }

  void add_edge(int target, int side, int face) {
    GraphPlan& plan = graph_.plan;
    plan.targets.push_back(target);
    plan.parts.push_back({face, -1, 1});
    plan.part_starts.push_back(static_cast<int>(plan.parts.size()));
    graph_.sides.push_back(side);
  }

  // Between levels, each fine face is an edge.
  void add_side(int id, const Int3& cell, int side) {
    const int axis = side / 2, u = first_tangent(axis), v = second_tangent(axis),
              self = node(id, cell);
    const Int3 n = shape_.cells;
    Int3 beyond = cell + (side % 2 * 2 - 1) * unit(axis);
    const bool inside = beyond[axis] >= 0 && beyond[axis] < n[axis];
    const Link link = inside ? Link{Link::same, 0, {id}} : blocks_[id].links[side];
    beyond[axis] = (beyond[axis] + n[axis]) % n[axis];
    if (link.kind == Link::coarser) {
      beyond[u] = (cell[u] + link.quarter % 2 * n[u]) / 2;
      beyond[v] = (cell[v] + link.quarter / 2 * n[v]) / 2;
    }
    if (link.kind != Link::finer) {
      const int target = link.kind == Link::wall ? -1 : node(link.others[0], beyond);
      if (target != self) add_edge(target, side, 6 * self + side);
      return;
    }
    for (int quarter = 0; quarter < 1 << (shape_.dimensions - 1); ++quarter) {
      const int i = 2 * cell[u] + quarter % 2, j = 2 * cell[v] + quarter / 2;
      beyond[u] = i % n[u], beyond[v] = j % n[v];
      const int target = node(link.others[i / n[u] + 2 * (j / n[v])], beyond);
      add_edge(target, side, 6 * target + (side ^ 1));
    }
  }

  Shape shape_;
  std::vector<LinkedBlock> blocks_;
  Graph graph_;
};

void merge_nodes(const Graph& fine, const Int3& least_scale, Graph& coarse) {
  std::map<Node, int> numbers;
  GraphPlan& plan = coarse.plan;
  for (Node node : fine.nodes) {
    for (int axis = 0; axis < 3; ++axis) {
      const int scale = node.scale[axis] = max(node.scale[axis], least_scale[axis]);
      node.corner[axis] = node.corner[axis] >> scale << scale;
    }
    const auto [entry, is_new] = numbers.try_emplace(node, numbers.size());
    if (is_new) coarse.nodes.push_back(node);
    plan.parents.push_back(entry->second);
  }
  plan.children.resize(fine.nodes.size());
  std::iota(plan.children.begin(), plan.children.end(), 0);
  std::ranges::stable_sort(plan.children, {}, [&](int child) { return plan.parents[child]; });
  plan.child_starts.resize(coarse.nodes.size() + 1);
  for (const int parent : plan.parents) ++plan.child_starts[parent + 1];
  std::partial_sum(plan.child_starts.begin(), plan.child_starts.end(), plan.child_starts.begin());
}

// A conductance falls as the distance between centres grows.
EdgePart part_of(const Graph& fine, const Graph& coarse, int node, int edge) {
  const int side = fine.sides[edge], target = fine.plan.targets[edge];
  const auto before = [&](int n) { return std::ldexp(1, fine.nodes[n].scale[side / 2]); };
  const auto after = [&](int n) {
    return std::ldexp(1, coarse.nodes[coarse.plan.parents[n]].scale[side / 2]);
  };
  if (target >= 0)
    return {edge, -1, (before(node) + before(target)) / (after(node) + after(target))};
  for (int other = fine.plan.edge_starts[node]; other < fine.plan.edge_starts[node + 1]; ++other) {
    if (after(node) > before(node) && fine.sides[other] == (side ^ 1) &&
        fine.plan.targets[other] >= 0)
      return {edge, other, 1};
  }
  return {edge, -1, 1};
}

Graph coarsen(const Graph& fine, const Int3& least_scale) {
  Graph coarse;
  merge_nodes(fine, least_scale, coarse);
  GraphPlan& plan = coarse.plan;
  std::vector<std::tuple<int, int, int, int>> edges;  // side, coarse target, fine node and edge
  for (int node = 0; node < std::ssize(coarse.nodes); ++node) {
    edges.clear();
    for (int n = plan.child_starts[node]; n < plan.child_starts[node + 1]; ++n) {
      const int child = plan.children[n];
      for (int edge = fine.plan.edge_starts[child]; edge < fine.plan.edge_starts[child + 1];
           ++edge) {
        const int target = fine.plan.targets[edge] < 0 ? -1 : plan.parents[fine.plan.targets[edge]];
        if (target != node) edges.emplace_back(fine.sides[edge], target, child, edge);
      }
    }
    std::ranges::sort(edges);
    for (const auto& [side, target, child, edge] : edges) {
      if (std::ssize(plan.targets) == plan.edge_starts.back() || coarse.sides.back() != side ||
          plan.targets.back() != target) {
        plan.targets.push_back(target);
        plan.part_starts.push_back(0);
        coarse.sides.push_back(side);
      }
      plan.parts.push_back(part_of(fine, coarse, child, edge));
      plan.part_starts.back() = static_cast<int>(plan.parts.size());
    }
    plan.edge_starts.push_back(static_cast<int>(plan.targets.size()));
  }
  return coarse;
}

}  // namespace

Int3 axes_to_halve(const Position& width, const Int3& can) {
  double narrowest = infinity;
  for (int axis = 0; axis < 3; ++axis)
    narrowest = can[axis] == 0 ? narrowest : min(narrowest, width[axis]);
  Int3 halved{};
  for (int axis = 0; axis < 3; ++axis)
    halved[axis] = width[axis] < 1.42 * narrowest ? can[axis] : 0;
  return halved;
}

std::vector<GraphPlan> plan_graphs(const MeshSpec& spec, const Neighbourhood& around,
                                   const Int3& cells, Position width) {
  const int top_level = around.finest_level();
  const Shape shape{spec.shape.dimensions, cells, 1};
  Graph graph = FirstGraph(shape, gather_blocks(spec.shape, around)).build(top_level);
  std::vector<GraphPlan> plans;
  for (Int3 scale{}; graph.nodes.size() > 1;) {
    Int3 can{};
    for (int axis = 0; axis < shape.dimensions; ++axis)
      can[axis] =
          std::ldexp(spec.root_blocks()[axis] * cells[axis], top_level - scale[axis]) > 1 ? 1 : 0;
    const Int3 halved = axes_to_halve(width, can);
    scale = scale + halved;
    for (int axis = 0; axis < 3; ++axis) width[axis] *= 1 + halved[axis];
    Graph coarse = coarsen(graph, scale);
    plans.push_back(std::move(graph.plan));
    graph = std::move(coarse);
  }
  plans.push_back(std::move(graph.plan));
  return plans;
}

}  // namespace tumult
