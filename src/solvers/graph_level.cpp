#include "solvers/graph_level.hpp"

#include "solvers/cell_equations.hpp"
#include "solvers/grid_loops.hpp"

namespace tumult {
namespace {

struct Edges {
  const int *starts, *targets;
  Values conductances;

  TUMULT_INLINE double conductance(int node, int c, int /*n*/) const {
    double sum = 0;
    for (int edge = starts[node]; edge < starts[node + 1]; ++edge) sum += conductances(edge, c, 0);
    return sum;
  }
  TUMULT_INLINE double inflow(const Values& x, int node, int c, int /*n*/) const {
    double sum = 0;
    for (int edge = starts[node]; edge < starts[node + 1]; ++edge)
      sum += conductances(edge, c, 0) *
             ((targets[edge] < 0 ? 0 : x(targets[edge], c, 0)) - x(node, c, 0));
    return sum;
  }
};

template <Sweep sweep>
void run(const Level& level, int nodes, const Edges& edges, const Values& right,
         const Values& result, double weight = 0) {
  sweep_cells<sweep>(edges, level.terms(), right, level.solution(), result, weight,
                     [&](const auto& kernel) { par_for("graph sweep", nodes, kernel); });
}

// Between a block's array and a list by node, in which each node has `stride` items.
struct CopyCells {
  Int3 cells;
  Values block, list;
  const int* places;
  int first_id, shift, stride, item;
  bool to_list;

  TUMULT_INLINE void operator()(int b, const Int3& cell, int n) const {
    const int node =
        (((first_id + places[b]) * cells.z + cell.z) * cells.y + cell.y) * cells.x + cell.x;
    for (int c = 0; c < block.components; ++c) {
      double &listed = list(node * stride + item, c, 0), &held = block(b, c, n + shift);
      (to_list ? listed : held) = to_list ? held : listed;
    }
  }
};

void sum_children(const int* starts, const int* children, Values from, Values to, int nodes) {
  par_for(
      "graph restrict", std::int64_t{nodes} * to.components, TUMULT_LAMBDA(std::int64_t n) {
        const int node = static_cast<int>(n / to.components),
                  c = static_cast<int>(n % to.components);
        double sum = 0;
        for (int child = starts[node]; child < starts[node + 1]; ++child)
          sum += from(children[child], c, 0);
        to(node, c, 0) = sum;
      });
}

void sum_parts(const int* starts, const EdgePart* parts, Values from, Values to,
               std::size_t edges) {
  par_for(
      "graph edges", static_cast<std::int64_t>(edges) * to.components,
      TUMULT_LAMBDA(std::int64_t n) {
        const int edge = static_cast<int>(n / to.components),
                  c = static_cast<int>(n % to.components);
        double sum = 0;
        for (const EdgePart* part = parts + starts[edge]; part < parts + starts[edge + 1]; ++part) {
          const double k = from(part->edge, c, 0);
          sum += part->inside < 0 ? part->factor * k : deepened_wall(k, from(part->inside, c, 0));
        }
        to(edge, c, 0) = sum;
      });
}

void add_parents(const int* parents, Values from, Values to, int nodes) {
  par_for(
      "graph prolong", nodes, TUMULT_LAMBDA(std::int64_t n) {
        for (int c = 0; c < to.components; ++c)
          to(static_cast<int>(n), c, 0) += from(parents[n], c, 0);
      });
}

// Where a rank lists its own cells: one rank alone does so in place.
Values own_list(const Grid& grid, const Values& whole, int stride, Array<double>& own) {
  if (ranks::count() == 1) return whole;
  own.resize(std::size_t{1} * grid.blocks * grid.shape.interior().size() * stride *
             whole.components);
  return {own.data(), 1, whole.components};
}

void list_cells(const Grid& grid, const int* places, const Values& from, const Values& list,
                int shift = 0, int stride = 1, int item = 0) {
  for_cells("list cells", grid,
            CopyCells{grid.shape.cells, from, list, places, 0, shift, stride, item, true});
}

}  // namespace

void GraphLevel::reset(const GraphPlan& plan, int components, GraphLevel* coarser) {
  nodes_ = plan.nodes();
  coarser_ = coarser;
  reset_cells(static_cast<std::size_t>(nodes_), components, components > 1);
  conductances_.reset(plan.targets.size(), components);
  faces_.reset(plan.parents.empty() ? std::size_t{6} * nodes_ : 0, components);
  edge_starts_.assign(plan.edge_starts);
  targets_.assign(plan.targets);
  part_starts_.assign(plan.part_starts);
  parts_.assign(plan.parts);
  child_starts_.assign(plan.child_starts);
  children_.assign(plan.children);
  parents_.assign(plan.parents);
}

void GraphLevel::share(const GridArray& to) {
  if (ranks::count() == 1 || to.array().size() == 0) return;
  const std::vector<double> all = ranks::gather(own_.to_vector());
  backend::copy(to.array().data(), Space::device, all.data(), Space::host,
                all.size() * sizeof(double));
}

void GraphLevel::take_conductances(const Values& finer) {
  sum_parts(part_starts_.data(), parts_.data(), finer, conductances_, targets_.size());
}

void GraphLevel::take_terms(const BlockLevel& blocks, const int* places) {
  const Grid& grid = blocks.grid();
  const auto take = [&](const Values& from, const GridArray& to) {
    list_cells(grid, places, from, own_list(grid, to, 1, own_));
    share(to);
  };
  take(blocks.terms().sink, sink_);
  take(blocks.terms().giving, giving_);
  take(blocks.terms().share, share_);
  const Values faces = own_list(grid, faces_, 6, own_);
  for (int side = 0; side < 2 * grid.shape.dimensions; ++side)
    list_cells(grid, places, blocks.conductances()[side / 2], faces,
               side % 2 * grid.layout.strides[side / 2], 6, side);
  share(faces_);
  take_conductances(faces_);
}

void GraphLevel::take_right_side(const BlockLevel& blocks, const int* places) {
  list_cells(blocks.grid(), places, blocks.right_side(), own_list(blocks.grid(), right_, 1, own_));
  share(right_);
}

void GraphLevel::give_solution(const BlockLevel& blocks, const int* places, int first_id) const {
  for_cells("unlist cells", blocks.grid(),
            CopyCells{blocks.grid().shape.cells, blocks.solution(), solution_, places, first_id, 0,
                      1, 0, false});
}

void GraphLevel::restrict_terms() {
  GraphLevel& next = *coarser_;
  for (const auto array : {&GraphLevel::sink_, &GraphLevel::giving_, &GraphLevel::share_})
    sum_children(next.child_starts_.data(), next.children_.data(), this->*array, next.*array,
                 next.nodes_);
  next.take_conductances(conductances_);
}

void GraphLevel::relax(const Values& right, double weight, bool from_zero) {
  (from_zero ? run<Sweep::relax_from_zero>
             : run<Sweep::relax>)(*this, nodes_,
                                  {edge_starts_.data(), targets_.data(), conductances_}, right,
                                  spare_, weight);
  std::swap(solution_, spare_);
}

void GraphLevel::restrict_residual(const Values& right) {
  run<Sweep::residual>(*this, nodes_, {edge_starts_.data(), targets_.data(), conductances_}, right,
                       spare_);
  sum_children(coarser_->child_starts_.data(), coarser_->children_.data(), spare_, coarser_->right_,
               coarser_->nodes_);
}

void GraphLevel::take_correction() {
  add_parents(coarser_->parents_.data(), coarser_->solution_, solution_, nodes_);
}

}  // namespace tumult
