#include "solvers/block_level.hpp"

#include "solvers/cell_equations.hpp"
#include "solvers/grid_loops.hpp"

namespace tumult {
namespace {

template <int dimensions>
struct Stencil {
  Faces faces;
  Int3 strides;

  // term(conductances, step) summed over the axes.
  template <class Term>
  TUMULT_INLINE double over_axes(const Term& term) const {
    double sum = term(faces.x, 1);
    if constexpr (dimensions > 1) sum += term(faces.y, strides.y);
    if constexpr (dimensions > 2) sum += term(faces.z, strides.z);
    return sum;
  }

  TUMULT_INLINE double conductance(int b, int c, int n) const {
    return over_axes([&](const Values& k, int step) { return k(b, c, n) + k(b, c, n + step); });
  }
  TUMULT_INLINE double inflow(const Values& x, int b, int c, int n) const {
    return over_axes([&](const Values& k, int step) {
      return k(b, c, n) * (x(b, c, n - step) - x(b, c, n)) +
             k(b, c, n + step) * (x(b, c, n + step) - x(b, c, n));
    });
  }
};

template <Sweep sweep>
void run(const BlockLevel& level, const Values& right, const Values& result, double weight = 0) {
  const Grid& grid = level.grid();
  const auto with = [&](auto stencil) {
    stencil = {level.conductances(), grid.layout.strides};
    sweep_cells<sweep>(stencil, level.terms(), right, level.solution(), result, weight,
                       [&](const auto& kernel) { for_cells("multigrid sweep", grid, kernel); });
  };
  if (grid.shape.dimensions == 1) with(Stencil<1>{});
  if (grid.shape.dimensions == 2) with(Stencil<2>{});
  if (grid.shape.dimensions == 3) with(Stencil<3>{});
}

// An axis is halved or left alone. The last cell of an odd row has one child.
struct Coarsening {
  Grid fine;
  Int3 halved;

  Coarsening(const Grid& from, const Grid& to) : fine(from), halved{} {
    for (int axis = 0; axis < 3; ++axis)
      halved[axis] = to.shape.cells[axis] < from.shape.cells[axis] ? 1 : 0;
  }

  TUMULT_INLINE Box children(const Int3& cell) const {
    const Int3 ratio = halved + Int3{1, 1, 1};
    return intersection({ratio * cell, ratio * cell + ratio}, fine.shape.interior());
  }
};

struct SumChildren : Coarsening {
  Values from, to;

  TUMULT_INLINE void operator()(int b, const Int3& cell, int n) const {
    const Box box = children(cell);
    const Int3 pair = box.extent() - Int3{1, 1, 1}, step = pair * fine.layout.strides;
    const double* first = &from(b, 0, dot(fine.layout.strides, box.lo));
    const auto row = [&](int offset) { return first[offset] + pair.x * first[offset + step.x]; };
    const auto plane = [&](int offset) { return row(offset) + pair.y * row(offset + step.y); };
    to(b, 0, n) = plane(0) + pair.z * plane(step.z);
  }
};

// Centres are twice as far apart, so the sum of the conductances is halved.
struct SumFaces : Coarsening {
  Values from, to;
  int axis, last;
  DeviceSpan<const Link> links;

  TUMULT_INLINE void operator()(int b, const Int3& face, int n) const {
    Box box = children(face);
    box.lo[axis] = min(box.lo[axis], fine.shape.cells[axis]);
    box.hi[axis] = box.lo[axis] + 1;
    const int high = face[axis] == last ? 1 : 0,
              inwards = (1 - 2 * high) * fine.layout.strides[axis];
    const bool wall =
        (face[axis] == 0 || high == 1) && links[6 * b + 2 * axis + high].kind == Link::wall;
    for (int c = 0; c < to.components; ++c) {
      double sum = 0;
      for_each_point(box, [&](const Int3& child) {
        const double* k = &from(b, c, dot(fine.layout.strides, child));
        sum += halved[axis] == 0 ? *k : wall ? deepened_wall(*k, k[inwards]) : 0.5 * *k;
      });
      to(b, c, n) = sum;
    }
  }
};

struct AddParent {
  Int3 halved, coarse_strides;
  Values from, to;

  TUMULT_INLINE void operator()(int b, const Int3& cell, int n) const {
    to(b, 0, n) += from(
        b, 0, dot(coarse_strides, {cell.x >> halved.x, cell.y >> halved.y, cell.z >> halved.z}));
  }
};

struct Combine {
  Values to, x, y;
  double keep, a, b;

  TUMULT_INLINE void operator()(int block, const Int3& /*cell*/, int n) const {
    const double kept = keep * to(block, 0, n);
    to(block, 0, n) = (keep == 0 ? 0 : kept) + a * x(block, 0, n) + b * y(block, 0, n);
  }
};

void sum_children(const Grid& fine, const Grid& coarse, const Values& from, const Values& to) {
  for_values("restrict", coarse, from.components,
             SumChildren{{fine, coarse}, as_blocks(from), as_blocks(to)});
}

}  // namespace

void BlockLevel::reset(const Grid& grid, int components, BlockLevel* coarser) {
  grid_ = grid;
  coarser_ = coarser;
  reset_cells(grid, components, components > 1);
  conductances_.reset(grid, components);
}

void BlockLevel::restrict_terms() {
  const Grid& coarse = coarser_->grid_;
  sum_children(grid_, coarse, sink_, coarser_->sink_);
  sum_children(grid_, coarse, giving_, coarser_->giving_);
  sum_children(grid_, coarse, share_, coarser_->share_);
  for (int axis = 0; axis < grid_.shape.dimensions; ++axis)
    for_faces("restrict faces", coarse, axis,
              SumFaces{{grid_, coarse},
                       conductances()[axis],
                       coarser_->conductances()[axis],
                       axis,
                       coarse.shape.cells[axis],
                       sides_.links()});
}

void BlockLevel::multiply(const Values& result) {
  sides_.fill_ghosts(grid_, solution_, conductances());
  run<Sweep::product>(*this, result, result);
}

void BlockLevel::relax(const Values& right, double weight, bool from_zero) {
  if (from_zero) {
    run<Sweep::relax_from_zero>(*this, right, spare_, weight);
  } else {
    sides_.fill_ghosts(grid_, solution_, conductances());
    run<Sweep::relax>(*this, right, spare_, weight);
  }
  std::swap(solution_, spare_);
}

void BlockLevel::restrict_residual(const Values& right) {
  sides_.fill_ghosts(grid_, solution_, conductances());
  run<Sweep::residual>(*this, right, spare_);
  sum_children(grid_, coarser_->grid_, spare_, coarser_->right_);
}

void BlockLevel::take_correction() {
  const Grid& coarse = coarser_->grid_;
  for_values("prolong", grid_, solution().components,
             AddParent{Coarsening(grid_, coarse).halved, coarse.layout.strides,
                       as_blocks(coarser_->solution_), as_blocks(solution_)});
}

void combine_values(const Grid& grid, const Values& to, double keep, double a, const Values& x,
                    double b, const Values& y) {
  for_values("combine", grid, to.components,
             Combine{as_blocks(to), as_blocks(x), as_blocks(y), keep, a, b});
}

}  // namespace tumult
