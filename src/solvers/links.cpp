#include "solvers/links.hpp"

#include <map>
#include <set>

#include "mesh/ranks.hpp"

namespace tumult {
namespace {

// The side of the block that the other shares, or -1 if they meet only at an edge or a corner.
int shared_side(const Location& block, const Location& other, int dimensions) {
  const int level = max(block.level, other.level);
  const std::int64_t size = 1 << (level - block.level), other_size = 1 << (level - other.level);
  int side = -1;
  for (int axis = 0; axis < dimensions; ++axis) {
    const std::int64_t low = block.index[axis] * size, other_low = other.index[axis] * other_size;
    const bool below = other_low + other_size <= low, above = other_low >= low + size;
    if (!below && !above) continue;
    if (side >= 0) return -1;
    side = 2 * axis + (above ? 1 : 0);
  }
  return side;
}

int quarter_of(const Location& child, int axis) {
  return (child.index[first_tangent(axis)] & 1) + 2 * (child.index[second_tangent(axis)] & 1);
}

std::vector<RankLinks::Stretch> stretches(const std::set<std::pair<int, int>>& sides) {
  std::vector<RankLinks::Stretch> found;
  int n = 0;
  for (const auto& [rank, side] : sides) {
    if (found.empty() || found.back().rank != rank) found.push_back({rank, n, 0});
    ++found.back().count, ++n;
  }
  return found;
}

}  // namespace

std::vector<Link> link_leaves(const MeshSpec& spec, const Tree& tree) {
  std::vector<Link> links(std::size_t{6} * tree.size());
  std::vector<Neighbour> near;
  for (int id = 0; id < tree.size(); ++id) {
    const Location& block = tree.leaves()[id];
    tree.find_near(block, 0, near);
    for (const auto& [other, location] : near) {
      const int side = shared_side(block, location, spec.shape.dimensions);
      if (side < 0) continue;
      Link& link = links[std::size_t{6} * id + side];
      const int finer = location.level - block.level;
      link.kind = finer > 0 ? Link::finer : finer < 0 ? Link::coarser : Link::same;
      link.quarter = quarter_of(block, side / 2);
      link.others[finer > 0 ? quarter_of(location, side / 2) : 0] = other;
    }
  }
  return links;
}

// Both ends list the sides that cross between two ranks in order of the sender's id and side.
void RankLinks::assign(const std::vector<Link>& all, const Distribution& distribution,
                       int dimensions) {
  const int me = ranks::rank(), first = 6 * distribution.first(me);
  std::vector<Link> own(all.begin() + first,
                        all.begin() + first + std::ptrdiff_t{6} * distribution.count(me));
  const auto for_each_neighbour = [&](const auto& body) {
    for (int n = 0; n < std::ssize(own); ++n) {
      const int count = own[n].kind == Link::wall    ? 0
                        : own[n].kind == Link::finer ? 1 << (dimensions - 1)
                                                     : 1;
      for (int& other : std::span(own[n].others, count))
        body(n, other, std::pair{distribution.owner(other), 6 * other + (n % 6 ^ 1)});
    }
  };
  std::set<std::pair<int, int>> outgoing, incoming;
  for_each_neighbour([&](int n, int /*other*/, const std::pair<int, int>& source) {
    if (source.first == me) return;
    outgoing.emplace(source.first, n);
    incoming.insert(source);
  });
  std::map<std::pair<int, int>, int> slots;
  for (const auto& source : incoming) slots.emplace(source, slots.size());
  for_each_neighbour([&](int /*n*/, int& other, const std::pair<int, int>& source) {
    other = source.first == me ? other - first / 6 : ~slots.at(source);
  });
  std::vector<int> sides;
  sides.reserve(outgoing.size());
  for (const auto& [rank, side] : outgoing) sides.push_back(side);
  links.assign(std::move(own));
  sent.assign(std::move(sides));
  sends = stretches(outgoing);
  receives = stretches(incoming);
  received = static_cast<int>(incoming.size());
}

}  // namespace tumult
