// Works out, from the tree alone, where each block's ghosts and corrected fluxes come from.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "mesh/distribution.hpp"
#include "mesh/moves.hpp"
#include "mesh/tree.hpp"

namespace tumult {

// What a block's neighbours are like. Bit s of the first two stands for side s.
struct Surroundings {
  std::uint8_t coarser_sides = 0, finer_sides = 0;
  bool prolonged = false;  // some of its ghosts come from a coarser block
  bool plain = true;       // all of them come from blocks of its own level on its own rank
};

// The lists run in this order. Those between blocks name them by id and include the moves by which
// this rank serves others; the ranks at both ends list them in the same order.
struct GhostPlan {
  std::vector<Move> near;          // from neighbours' interiors, into ghosts and coarse parts
  std::vector<Move> coarse_walls;  // physical boundaries of the coarse parts
  std::vector<Prolong> prolongs;
  std::vector<Move> walls;
  // Ghosts that reach past a finer neighbour come from that one's ghosts, which may themselves
  // reach past a finer one. So these go by the level of their target, from the finest down.
  std::map<int, std::vector<Move>, std::greater<>> deep;

  std::vector<Move> stored_fluxes, side_fluxes;  // fine faces onto the coarse ones that they cover
  std::vector<Surroundings> surroundings;        // of this rank's blocks
};

// A point on the surface of several blocks belongs to the finest, and of those to the lowest id.
GhostPlan plan_ghosts(const MeshSpec& spec, const Tree& tree, const Distribution& distribution,
                      int rank, const Fields& fields);

}  // namespace tumult
