// Fills ghosts and corrects fluxes by plans that are kept from one remeshing to the next.
#pragma once

#include <deque>
#include <map>
#include <string>

#include "mesh/exchange/ghost_plan.hpp"
#include "mesh/exchange/prolongation.hpp"
#include "mesh/exchange/transfer.hpp"

namespace tumult {

// The ghosts beyond one side of the domain, corners included. They hold the outflow values.
struct BoundaryWork {
  int side;
  IndexSpace ghosts;  // the cells
  const FieldList& fields;
  Pack pack;
};

// A boundary that a package provides. It may be called more than once for one exchange.
using BoundaryHook = std::function<void(const BoundaryWork&)>;

struct MeshHooks {
  std::map<std::string, BoundaryHook> boundaries;  // by their names in the deck
  BoundaryHook on_walls;                           // at every side, before the hook of its name
  std::function<void(Mesh&)> before_remesh;        // of the tree, and not just of its distribution
  std::array<IdSet, 6> inflow_ids{};               // by side, the ids that its blocks always hold
  std::vector<ProlongationHook> prolongations;
  std::function<int(IdSet)> kind_of;  // a block with these ids; without it, all are of kind 0
  std::function<double(const Location&, IdSet)> manual_cost;  // of a block; 1 if there is none

  // The time of a block's stages, where that for one ideal gas is 1; and of the rest of its step.
  std::function<double(IdSet)> stage_cost;
  double split_cost = 0;

  // About how many particles a block has, each of which costs as much as a cell of one gas. It
  // takes the place of the given block of this rank, or of none if that is -1.
  std::vector<std::function<double(const Location&, int)>> particles;
};

class Ghosts {
 public:
  Ghosts(const MeshSpec& spec, const Fields& fields, const MeshHooks& hooks);

  // Plans for the touched blocks, and returns their surroundings. Neighbours call it together.
  std::vector<Surroundings> update(const Neighbourhood& around, const MeshChange& change);
  void forget_ids();

  // Between the two calls messages are in flight. With `early`, the ghosts of blocks whose
  // surroundings are plain are whole after the first.
  void start(const FieldList& fields, const Pack& pack, const std::vector<IdSet>& ids, bool early);
  void finish(const FieldList& fields, const Pack& pack, const std::vector<IdSet>& ids);

  // Gives each coarse face or edge the mean flux of the fine ones that it covers.
  void correct_fluxes(const Pack& pack, const std::vector<IdSet>& ids);
  void correct_fluxes(const FieldList& stored, const Pack& pack, const std::vector<IdSet>& ids) {
    stored_fluxes_.run(stored, pack, ids);
  }

  void prolong(const ProlongList& list, const FieldList& fields, const Pack& pack) const;

 private:
  const BoundaryHook* hook_of(int side) const;
  void fill_walls(const FieldList& fields, const Pack& pack) const;

  const MeshSpec& spec_;
  const Fields& fields_;
  const MeshHooks& hooks_;
  FieldList flux_fields_, fused_fields_;
  GhostPlanner planner_;
  Transfer near_, stored_fluxes_, side_fluxes_;
  std::deque<Transfer> deep_;  // by level
  MoveList coarse_walls_, walls_;
  ProlongList prolongs_;
  std::array<BlockList, 6> hooked_;  // by side, the blocks on a boundary that has a hook
};

}  // namespace tumult
