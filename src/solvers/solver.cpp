#include "solvers/solver.hpp"

#include <algorithm>
#include <cstdio>

#include "mesh/ranks/interrupt.hpp"

namespace tumult {
namespace {

constexpr int least_cap = 200;  // on iterations

// The roots of Chebyshev's polynomials of degree 1, 2 and 3.
constexpr std::array<std::array<double, 3>, 3> roots{
    {{0}, {0.7071067811865476, -0.7071067811865476}, {0.8660254037844386, 0, -0.8660254037844386}}};

// The cells of a block on each level. Between levels of the mesh, ghosts need an even number.
std::vector<Int3> shrink_blocks(const Shape& shape, bool refined, Position& width) {
  std::vector<Int3> sizes{shape.cells};
  while (true) {
    Int3 cells = sizes.back(), can = shape.used();
    const Int3 halved = axes_to_halve(width, can);
    for (int axis = 0; axis < shape.dimensions; ++axis) {
      if ((refined && cells[axis] % 2 != 0) || cells[axis] <= halved[axis]) return sizes;
    }
    for (int axis = 0; axis < shape.dimensions; ++axis) {
      cells[axis] = ceil_div(cells[axis], 1 + halved[axis]);
      width[axis] *= 1 + halved[axis];
    }
    sizes.push_back(cells);
  }
}

}  // namespace

void Solver::set_mesh(const Mesh& mesh) {
  const MeshSpec& spec = mesh.spec();
  const Neighbourhood& around = mesh.neighbourhood();
  const int dimensions = spec.shape.dimensions;
  sides_.use(mesh.links());
  std::vector<int> places(mesh.blocks());
  for (int place = 0; place < mesh.blocks(); ++place) places[around.order()[place]] = place;
  places_.assign(places);
  first_id_ = around.first_id();
  Position width = spec.geometry({}).width;
  const bool refined = around.blocks_by_level().back() < mesh.total_blocks();
  const std::vector<Int3> sizes = shrink_blocks(spec.shape, refined, width);
  const std::vector<GraphPlan> plans = plan_graphs(spec, around, sizes.back(), width);
  while (blocks_.size() > sizes.size()) blocks_.pop_back();
  while (blocks_.size() < sizes.size()) blocks_.emplace_back(sides_);
  while (graphs_.size() > plans.size()) graphs_.pop_back();
  while (graphs_.size() < plans.size()) graphs_.emplace_back();
  levels_.clear();
  ranks::together([&] {
    for (std::size_t n = 0; n < sizes.size(); ++n) {
      const bool last = n + 1 == sizes.size();
      blocks_[n].reset({mesh.blocks(), dimensions, sizes[n]}, components_,
                       last ? nullptr : &blocks_[n + 1]);
      if (!last) levels_.push_back(&blocks_[n]);
    }
    for (std::size_t n = 0; n < plans.size(); ++n) {
      graphs_[n].reset(plans[n], components_, n + 1 == plans.size() ? nullptr : &graphs_[n + 1]);
      levels_.push_back(&graphs_[n]);
    }
    for (GridArray* array : {&solution_, &shadow_, &direction_, &image_, &product_})
      array->reset(grid(), components_);
  });
}

double Solver::norm(const Values& values) {
  return std::sqrt(sum_(grid(), values, values, values, values)[0]);
}

void Solver::prepare() {
  for (std::size_t n = 0; n + 1 < blocks_.size(); ++n) blocks_[n].restrict_terms();
  graphs_.front().take_terms(blocks_.back(), places_.data());
  for (std::size_t n = 0; n + 1 < graphs_.size(); ++n) graphs_[n].restrict_terms();
}

// The weights damp the eigenvalues from 1 / dimensions to 2, which the next level cannot hold.
void Solver::smooth(Level& level, const Values& right, int sweeps, bool from_zero) const {
  const double least = 1.0 / grid().shape.dimensions;
  if (sweeps == 0 && from_zero) level.relax(right, 0, true);
  for (int n = 0; n < sweeps; ++n)
    level.relax(right, 2 / ((2 + least) + (2 - least) * roots[sweeps - 1][n]), from_zero && n == 0);
}

void Solver::cycle(std::size_t depth, const Values& right) {
  Level& level = *levels_[depth];
  if (depth + 1 == levels_.size()) return level.relax(right, 1, true);
  smooth(level, right, params_.sweeps_before, true);
  if (static_cast<int>(depth) < params_.coarsenings) {
    const bool to_graph = depth + 2 == blocks_.size();
    level.restrict_residual(right);
    if (to_graph) graphs_.front().take_right_side(blocks_.back(), places_.data());
    cycle(depth + 1, levels_[depth + 1]->right_side());
    if (to_graph) graphs_.front().give_solution(blocks_.back(), places_.data(), first_id_);
    level.take_correction();
  }
  smooth(level, right, params_.sweeps_after, false);
}

// Leaves the result in the finest level's solution.
void Solver::precondition(const Values& right) {
  if (params_.preconditioner == SolverParams::multigrid) return cycle(0, right);
  if (params_.preconditioner == SolverParams::diagonal)
    return blocks_.front().relax(right, 1, true);
  combine_values(grid(), finest().solution(), 0, 1, right, 0, right);
}

Solver::Outcome Solver::solve(double target) {
  BlockLevel& level = blocks_.front();
  const Values residual = level.right_side();
  const auto set = [&](const Values& to, double keep, double a, const Values& x) {
    combine_values(grid(), to, keep, a, x, 0, x);
  };
  Outcome outcome{.residual = norm(residual)};
  set(solution_, 0, 0, residual);
  double rho = 0, omega = 0, beta = 0;

  // Moves by `step` along the preconditioned vector, whose product with the matrix is `image`.
  const auto advance = [&](double step, const Values& image) {
    ++outcome.cycles;
    if (!std::isfinite(step)) return 0.0;
    set(solution_, 1, step, level.solution());
    set(residual, 1, -step, image);
    const auto [square, overlap] = sum_(grid(), residual, residual, residual, shadow_);
    outcome.residual = std::sqrt(square);
    return overlap;
  };
  while (outcome.residual > target && outcome.iterations < max(params_.iterations, least_cap)) {
    interrupt::heed();
    ++outcome.iterations;
    if (beta == 0 || !std::isfinite(beta)) {  // at the start, and after a breakdown
      set(shadow_, 0, 1, residual);
      set(direction_, 0, 1, residual);
      rho = outcome.residual * outcome.residual;
    } else {
      combine_values(grid(), direction_, beta, 1, residual, -beta * omega, image_);
    }
    precondition(direction_);
    level.multiply(image_);
    const double alpha = rho / sum_(grid(), image_, shadow_, image_, shadow_)[0];
    advance(alpha, image_);
    if (outcome.residual > target) {
      precondition(residual);
      level.multiply(product_);
      const auto [along, square] = sum_(grid(), product_, residual, product_, product_);
      const double next_rho = advance(omega = along / square, product_);
      beta = next_rho / std::exchange(rho, next_rho) * (alpha / omega);
      if (std::isnan(square)) outcome.residual = square;
    }
    if (params_.print && ranks::is_root())
      std::printf("  BiCGSTAB %d: residual %.3e\n", outcome.iterations, outcome.residual);
  }
  outcome.converged = outcome.residual <= target;
  return outcome;
}

}  // namespace tumult
