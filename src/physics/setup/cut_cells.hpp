// Dividing a block's cells among regions.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "mesh/geometry.hpp"
#include "mesh/shape.hpp"

namespace tumult {

// Where a point of the mesh lies in the Cartesian space that regions see.
Position cartesian(const Geometry& geometry, const Position& index);

// The region of each point, or -1.
using RegionFinder = std::function<std::vector<int>(std::span<const Position>)>;

// The part of one cell that one region fills.
struct Piece {
  int cell, region;
  double share;
  Position centroid;
};

// How often a cell that a surface cuts is halved: at least, and at most.
struct Subdivision {
  int least, most;
};

// In order of cell, then region. Throws an InputError if no region holds some cell's centre.
std::vector<Piece> divide_block(const Shape& shape, const Geometry& geometry, Subdivision depth,
                                const RegionFinder& find);

}  // namespace tumult
