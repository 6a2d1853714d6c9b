// The two operations from which ghost exchange, walls, flux correction and remeshing are built.
#pragma once

#include <vector>

#include "mesh/geometry.hpp"
#include "mesh/views.hpp"

namespace tumult {

// One end of a move: the points offset + dot(strides, point) of an array.
struct Port {
  int block;
  int offset;
  Int3 strides;
  Part part;  // copy0 stands for whichever copy is being worked on
};

// Fills a box of points in every field of one centring. Strides of twice a cell restrict, negative
// ones mirror, and zero repeats.
struct Move {
  Port from, to;
  Int3 extent;
  Int3 pairs;  // along each axis, the distance to a second source point to average with, or 0
  Centring centring;
  std::uint8_t flipped;    // bit c: a vector's component c changes sign
  bool conserves = false;  // it keeps angular momentum, as ghosts need not
  Radial radial{};         // of the source, which weighs the pairs along x

  int target() const { return to.block; }
  Int3 points() const { return extent; }
};

// Fills a box of a block's points from its coarse part.
struct Prolong {
  int block;
  Box box;
  Centring centring;
  int element;
  Radial radial{};         // of the block
  bool conserves = false;  // as in a Move

  // The coarse points whose children these are.
  TUMULT_INLINE Box parents() const {
    return {{box.lo.x >> 1, box.lo.y >> 1, box.lo.z >> 1},
            {(box.hi.x + 1) >> 1, (box.hi.y + 1) >> 1, (box.hi.z + 1) >> 1}};
  }

  int target() const { return block; }
  Int3 points() const { return parents().extent(); }
};

// One element of one centring.
struct Element {
  Centring centring;
  int index;
};

// What weighs its pairs along x. A face across the angle has the same area at any radius.
inline Radial weights_of(Element element, const Radial& radial) {
  return element.centring == Centring::face && element.index == 2 ? Radial{} : radial;
}

std::vector<Element> elements_of(const Fields& fields, const std::vector<Field>& list);

// The port whose point (0, 0, 0) is `first` in that array of the block.
Port port_at(const Shape& shape, int block, Part part, Element element, const Int3& first);

Move copy_move(const Port& from, const Port& to, const Int3& extent, Centring centring);

// `from` is twice as fine. Points are averaged in pairs along the axes where `paired` is 1.
Move restrict_move(const Shape& shape, Port from, const Port& to, const Int3& extent,
                   const Int3& paired, Centring centring, Radial radial, bool conserves = true);

}  // namespace tumult
