// Deciding, once a cycle, which ids each block needs.
//
// A material moves at most a cell a stage, and a block needs it as soon as it is in the block's
// ghosts. So each block reports, for each of its 27 zones (within reach of these sides, or
// anywhere), what is there, and the neighbour in that direction needs it.
#pragma once

#include <vector>

#include "base/id_set.hpp"
#include "exec/mirrored.hpp"
#include "mesh/readback.hpp"
#include "mesh/topology/neighbourhood.hpp"

namespace tumult {

class Mesh;

// How many cells from a block those lie that may need its ids, if they need not touch it; else 0.
int sparse_reach(const MeshSpec& spec);

class SparseNeeds {
 public:
  void mesh_changed(const Mesh& mesh, const MeshChange& change);

  // Launches the search of the current state.
  void measure(const Mesh& mesh, Readback& readback);

  // Once that has been read. Only blocks beside one whose report has changed are looked at again.
  // Neighbours call it together.
  const std::vector<IdSet>& update(const Mesh& mesh);

 private:
  IdSet reaching(const Mesh& mesh, int b) const;

  Mirrored<int> reach_;  // by block: how far from a side its zones extend
  Array<std::int64_t> found_;
  std::vector<std::int64_t> read_;
  std::vector<std::uint32_t> zones_, before_;  // by block and id, the halo's too
  std::vector<IdSet> needed_;
  std::vector<std::uint8_t> stale_;
};

}  // namespace tumult
