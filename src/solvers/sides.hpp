// Exchanges across the sides of a Grid's blocks. Walls are left alone.
#pragma once

#include "mesh/ranks.hpp"
#include "solvers/grid.hpp"
#include "solvers/links.hpp"

namespace tumult {

class Sides {
 public:
  void assign(const std::vector<Link>& all, const Distribution& distribution, int dimensions) {
    links_.assign(all, distribution, dimensions);
  }
  DeviceSpan<const Link> links() const { return links_.links.device(); }

  // A ghost gets the value of the cell that it lies in, or the mean of the finer ones beside it.
  void fill_ghosts(const Grid& grid, const Values& values);

  // Sets ghosts so that conductance times the difference across a face is the flux. Between levels,
  // that difference is between the coarse cell and the fine ones' mean by conductance (Losasso,
  // Fedkiw and Osher 2006), so a gradient along the face drives nothing through it.
  void fill_ghosts(const Grid& grid, const Values& values, const Faces& conductances);

  // Sets ghosts so that an opening times the value upwind of it is the flux. Each opening serves
  // several consecutive components.
  void fill_upwind(const Grid& grid, const Values& values, const Faces& openings);

  // Makes both blocks of a face agree: on the mean of their values, or on the finer one's.
  void reconcile(const Grid& grid, const Faces& faces);

  // Gives both blocks of a face the sum of their values.
  void add(const Grid& grid, const Faces& faces);

  enum class Mode { plain, weighted, upwind, reconcile, add };

 private:
  template <Mode mode>
  void exchange(const Grid& grid, const Values& values, const Faces& faces);
  void trade(std::size_t side_size);

  RankLinks links_;
  Array<double> outbox_, inbox_, results_;
  Array<double, Space::host> staged_out_, staged_in_;
  ranks::Messages messages_;
};

}  // namespace tumult
