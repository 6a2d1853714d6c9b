#include "mesh/exchange/moves.hpp"

#include <algorithm>

namespace tumult {

std::vector<Element> elements_of(const Fields& fields, const std::vector<Field>& list) {
  std::vector<Element> elements;
  for (const Centring centring : all_centrings) {
    if (std::ranges::none_of(list, [&](Field field) { return fields[field].centring == centring; }))
      continue;
    for (int index = 0; index < element_count(centring); ++index)
      elements.push_back({centring, index});
  }
  return elements;
}

Port port_at(const Shape& shape, int block, Part part, Element element, const Int3& first) {
  const Layout layout = (part == Part::coarse ? shape.coarse() : shape).layout(element.centring);
  return {block, layout.offset(first, element.index), layout.strides, part};
}

Move copy_move(const Port& from, const Port& to, const Int3& extent, Centring centring) {
  return {from, to, extent, {}, centring, 0};
}

Move restrict_move(const Shape& shape, Port from, const Port& to, const Int3& extent,
                   const Int3& paired, Centring centring, Radial radial, bool conserves) {
  const Int3 pairs = shape.used() * paired * from.strides;
  from.strides = 2 * from.strides;
  return {from, to, extent, pairs, centring, 0, conserves, pairs.x != 0 ? radial : Radial{}};
}

}  // namespace tumult
