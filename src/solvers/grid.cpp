#include "base/exact_sum.hpp"
#include "mesh/ranks/reduction.hpp"
#include "solvers/grid_loops.hpp"

namespace tumult {
namespace {

// Each line of cells along y, and then each block, is summed in a fixed order.
struct SumLines {
  Grid grid;
  Values first, first_weight, second, second_weight;
  double* lines;

  TUMULT_INLINE void operator()(int b, const Int3& start, int offset) const {
    const Int3 cells = grid.shape.cells;
    double one = 0, two = 0;
    for (int c = 0; c < first.components; ++c) {
      for (int j = 0, n = offset; j < cells.y; ++j, n += grid.layout.strides.y) {
        one += first(b, c, n) * (first_weight.data == nullptr ? 1 : first_weight(b, c, n));
        two += second(b, c, n) * (second_weight.data == nullptr ? 1 : second_weight(b, c, n));
      }
    }
    const std::ptrdiff_t count = std::ptrdiff_t{cells.x} * cells.z;
    double* line = lines + 2 * count * b + std::ptrdiff_t{start.z} * cells.x + start.x;
    line[0] = one;
    line[count] = two;
  }
};

void add_up(const double* terms, int each, double* sums, std::int64_t count) {
  par_for(
      "add up", count, TUMULT_LAMBDA(std::int64_t n) {
        double sum = 0;
        for (int term = 0; term < each; ++term) sum += terms[n * each + term];
        sums[n] = sum;
      });
}

void clear(double* data, std::size_t count) {
  par_for(
      "clear", static_cast<std::int64_t>(count), TUMULT_LAMBDA(std::int64_t n) { data[n] = 0; });
}

}  // namespace

void GridArray::reset(std::size_t items, int components, int size, int origin) {
  array_.resize(items * components * size);
  clear(array_.data(), array_.size());
  values_ = {array_.size() == 0 ? nullptr : array_.data() + origin, size, components};
}

std::array<double, 2> Summation::operator()(const Grid& grid, Values a, Values b, Values c,
                                            Values d) {
  const Int3 cells = grid.shape.cells;
  blocks_.resize(std::size_t{2} * grid.blocks);
  lines_.resize(blocks_.size() * cells.x * cells.z);
  for_points("sum lines", grid, grid.blocks, {{}, {cells.x, 1, cells.z}},
             SumLines{grid, a, b, c, d, lines_.data()});
  add_up(lines_.data(), cells.x * cells.z, blocks_.data(), std::int64_t{2} * grid.blocks);
  std::array<ExactSum, 2> sums;
  std::size_t n = 0;
  for (const double term : blocks_.to_vector()) sums[n++ % 2].add(term);
  ranks::Reduction reduction;
  for (ExactSum& sum : sums) reduction.add(sum.digits(), ranks::Combine::sum);
  reduction.run();
  return {sums[0].value(), sums[1].value()};
}

}  // namespace tumult
