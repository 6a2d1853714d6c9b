#include "mesh/exchange/links.hpp"

#include <map>

namespace tumult {
namespace {

int quarter_of(const Location& child, int axis) {
  return (child.index[first_tangent(axis)] & 1) + 2 * (child.index[second_tangent(axis)] & 1);
}

}  // namespace

std::array<Link, 6> links_of(const Neighbourhood& around, const Shape& shape, int b) {
  std::array<Link, 6> links;
  const Location& block = around.location(b);
  for (const auto& [other, location, touches] : around.neighbours(b)) {
    const Int3 direction = bearing(shape, block, location).direction;
    if (!touches || dot(direction, direction) != 1) continue;
    const int axis = dot(direction * direction, Int3{0, 1, 2}),
              finer = location.level - block.level;
    Link& link = links[2 * axis + (direction[axis] > 0 ? 1 : 0)];
    link.kind = finer > 0 ? Link::finer : finer < 0 ? Link::coarser : Link::same;
    link.quarter = quarter_of(block, axis);
    link.others[finer > 0 ? quarter_of(location, axis) : 0] = other;
  }
  return links;
}

void Links::update(const Neighbourhood& around, const Shape& shape, const MeshChange& change) {
  links_.resize(std::size_t{6} * change.blocks);
  const auto link = [&](int b, const auto& from_halo) {
    std::array<Link, 6> links = links_of(around, shape, b);
    for (int side = 0; side < 6; ++side) {
      for (int& other : std::span(links[side].others, links[side].count(shape.dimensions))) {
        if (other >= around.blocks()) other = from_halo(std::pair{other, side ^ 1});
      }
      links_.set(std::size_t{6} * b + side, links[side]);
    }
  };
  for (const int b : change.touched) link(b, [](auto /*source*/) { return 0; });

  std::map<std::pair<int, int>, int> arrivals;  // by block and side, and so by rank
  for (const int b : around.border()) link(b, [&](auto source) { return arrivals[source]; });
  std::vector<Request<int>> wanted;
  receives_ = sends_ = {};
  for (auto& [source, place] : arrivals) {
    const auto [block, side] = source;
    wanted.push_back({around.distribution().owner(around.location(block)), block, side});
    place = static_cast<int>(receives_.add(wanted.back().rank, 1));
  }
  for (const int b : around.border()) link(b, [&](auto source) { return ~arrivals[source]; });
  links_.publish();

  std::vector<int> sent;
  for (const auto& [rank, block, side] : ask_owners(around, wanted)) {
    sends_.add(rank, 1);
    sent.push_back(6 * block + side);
  }
  sent_.assign(std::move(sent));
}

}  // namespace tumult
