// The arrays on which linear systems are solved: this rank's blocks with one layer of ghosts, in
// double precision in every build.
#pragma once

#include "exec/array.hpp"
#include "mesh/shape.hpp"

namespace tumult {

struct Grid {
  int blocks = 0;
  Shape shape{};
  Layout layout{};

  Grid() = default;
  Grid(int count, int dimensions, const Int3& cells)
      : blocks(count), shape{dimensions, cells, 1}, layout(shape.entire()) {}
};

// What a kernel captures. `n` is a point's offset from the block's first cell.
struct Values {
  double* data = nullptr;
  std::ptrdiff_t size = 1;  // of one component of one block
  int components = 0;

  TUMULT_INLINE double& operator()(int b, int c, int n) const {
    return data[(std::ptrdiff_t{b} * components + c) * size + n];
  }
};

// A face has the index of the cell above it. Values are amounts, so those of small faces add up.
using Faces = Vec3<Values>;

class GridArray {
 public:
  // Both set every value to zero.
  void reset(const Grid& grid, int components) {
    reset(grid.blocks, components, grid.layout.size, grid.layout.origin);
  }
  void reset(std::size_t items, int components, int size = 1, int origin = 0);

  operator const Values&() const { return values_; }
  const Values& values() const { return values_; }
  const Array<double>& array() const { return array_; }

 private:
  Array<double> array_;
  Values values_;
};

class FaceArrays {
 public:
  void reset(const Grid& grid, int components) {
    for (int axis = 0; axis < grid.shape.dimensions; ++axis) arrays_[axis].reset(grid, components);
  }
  Faces faces() const { return {arrays_[0], arrays_[1], arrays_[2]}; }

 private:
  std::array<GridArray, 3> arrays_;
};

// The sums of a times b and of c times d over all cells, components and ranks; the same bits on any
// ranks and hardware. An empty `b` or `d` counts as ones.
class Summation {
 public:
  std::array<double, 2> operator()(const Grid& grid, Values a, Values b, Values c, Values d);

 private:
  Array<double> lines_, blocks_;
};

}  // namespace tumult
