// The levels of graph_plan.hpp, on the device.
#pragma once

#include "solvers/block_level.hpp"
#include "solvers/graph_plan.hpp"

namespace tumult {

class GraphLevel : public Level {
 public:
  void reset(const GraphPlan& plan, int components, GraphLevel* coarser);

  // For the first level, whose nodes are the cells of every rank's smallest blocks. `places` has
  // each block's place among this rank's, along the curve.
  void take_terms(const BlockLevel& blocks, const int* places);
  void take_right_side(const BlockLevel& blocks, const int* places);
  void give_solution(const BlockLevel& blocks, const int* places, int first_id) const;

  void restrict_terms() override;
  void relax(const Values& right, double weight, bool from_zero) override;
  void restrict_residual(const Values& right) override;
  void take_correction() override;

 private:
  void take_conductances(const Values& finer);
  void share(const GridArray& to);

  int nodes_ = 0;
  Array<int> edge_starts_, targets_, part_starts_, child_starts_, children_, parents_;
  Array<EdgePart> parts_;
  GridArray conductances_, faces_;
  Array<double> own_;  // this rank's part of an array
  GraphLevel* coarser_ = nullptr;
};

}  // namespace tumult
