// Works out, from a block's neighbours alone, where its ghosts and corrected fluxes come from.
#pragma once

#include <vector>

#include "mesh/exchange/moves.hpp"
#include "mesh/topology/neighbourhood.hpp"

namespace tumult {

// What a block's neighbours are like. Bit s of the first two stands for side s.
struct Surroundings {
  std::uint8_t coarser_sides = 0, finer_sides = 0;
  bool prolonged = false;      // some of its ghosts come from a coarser block
  bool touches_finer = false;  // if only at a corner
  bool plain = true;           // all of them come from blocks of its own level on its own rank
};

// The work that fills some blocks. The lists run in this order.
struct GhostPlan {
  std::vector<Move> near;          // from neighbours' interiors, into ghosts and coarse parts
  std::vector<Move> coarse_walls;  // physical boundaries of the coarse parts
  std::vector<Prolong> prolongs;
  std::vector<Move> walls;
  // Ghosts that reach past a finer neighbour come from that one's ghosts, which may themselves
  // reach past a finer one. So these go by the level of their target, from the finest down.
  std::vector<std::vector<Move>> deep;

  // Fine faces and edges onto the coarse ones that they cover.
  std::vector<Move> stored_fluxes, side_fluxes;
  std::vector<Surroundings> surroundings;  // of each block
};

// The levels whose ghosts can reach past a finer neighbour.
int deep_levels(const MeshSpec& spec);

// How many cells from a block the sources of its ghosts can lie.
inline int ghost_reach(const MeshSpec& spec) {
  return spec.shape.ghosts + (spec.top_level > 0 ? 2 : 0);
}

// It keeps its lists from one plan to the next, since fresh memory is slow to touch.
class GhostPlanner {
 public:
  // A point on the surface of several blocks belongs to the finest, and of those to the first on
  // the curve.
  const GhostPlan& plan(const MeshSpec& spec, const Neighbourhood& around,
                        std::span<const int> blocks, const Fields& fields);

 private:
  std::vector<GhostPlan> parts_;  // by thread
};

}  // namespace tumult
