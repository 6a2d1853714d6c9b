// The mesh: a tree of blocks distributed among the ranks, and the fields on this rank's share.
// Calls that change anything are made by all ranks together.
#pragma once

#include <memory>
#include <vector>

#include "mesh/ghosts.hpp"
#include "mesh/storage.hpp"

namespace tumult {

inline constexpr int block_kinds = 4;

// Blocks that one launch covers, also grouped by what they hold.
struct Partition {
  BlockList all;
  BlockList several;  // with more than one sparse id
  BlockList awake, asleep;
  std::array<BlockList, block_kinds>
      by_kind;  // those that are awake, as MeshHooks::kind_of sorts them
  bool early;   // needs nothing from another rank or level, so it runs while messages travel
};

// What kernels know of a block besides its fields.
struct BlockInfo {
  Geometry geometry;
  Real3 inverse_width;  // of a cell; 0 along unused axes
  Surroundings surroundings;
  int level;
};

// What the mesh remembers of each block of every rank, besides fields.
struct MeshRecord {
  std::vector<IdSet> ids;
  std::vector<int> coarsen_votes;      // cycles in a row
  std::vector<std::uint8_t> idle_ids;  // by block and id: cycles held but not needed
  std::int64_t blocks_gained = 0, blocks_lost = 0;
};

enum class Domain { interior, entire };
enum class Vote : std::int8_t { coarsen = -1, keep = 0, refine = 1 };

class Mesh {
 public:
  // The fields and hooks must outlive the mesh. It has no blocks until `arrange`.
  Mesh(MeshSpec spec, const Fields& fields, const MeshHooks& hooks);

  // Takes this tree, with all fields zero. Counters missing from the record start at zero.
  // Every call that allocates throws a RunError if the blocks of some rank would not fit; all but
  // this one then leave the state as it was.
  void arrange(Tree tree, MeshRecord record);
  MeshRecord record() const;

  const MeshSpec& spec() const { return spec_; }
  const Shape& shape() const { return spec_.shape; }
  const Fields& fields() const { return fields_; }
  const Tree& tree() const { return tree_; }
  const Distribution& distribution() const { return distribution_; }
  const std::vector<IdSet>& all_ids() const { return ids_; }
  std::int64_t cells() const { return std::int64_t{tree_.size()} * shape().interior().size(); }

  // This rank's blocks are numbered from 0.
  int blocks() const { return distribution_.count(ranks::rank()); }
  int first_id() const { return distribution_.first(ranks::rank()); }
  const Location& location(int b) const { return tree_.leaves()[first_id() + b]; }
  IdSet ids(int b) const { return ids_[first_id() + b]; }
  const SharedList<BlockInfo>& info() const { return info_; }
  const std::vector<Partition>& partitions() const { return partitions_; }

  // The sides normal to an axis that meet a coarser block, each as 2 * block + (1 if high).
  const BlockList& fine_sides(int axis) const { return fine_sides_[axis]; }

  // A halo widens the domain on every used axis.
  IndexSpace space(const BlockList& blocks, Domain domain = Domain::interior, int halo = 0,
                   Element element = {Centring::cell, 0}) const;

  // Work space for one kernel's results by block, kept so that a cycle allocates nothing.
  Array<std::int64_t>& tallies() const { return tallies_; }

  // The copy that holds the state between steps.
  Part current() const { return current_; }
  void set_current(Part copy);
  const FieldView& view(Field field, Part part) const { return storage_->view(field, part); }
  const FieldView& view(Field field) const { return view(field, current_); }
  Pack pack(Part copy) const { return storage_->pack(copy); }
  Pack pack() const { return pack(current_); }

  // An on-demand field is zero when it becomes active, and filled if it has a `derive`.
  void activate(Field field);
  void deactivate(Field field);
  bool active(Field field) const { return storage_->active(field); }

  // The ghosts of the current state are filled only when someone asks for them.
  void fill_ghosts();
  void touch() { ghosts_filled_ = false; }  // after changing the current state
  void fill_ghosts(const FieldList& fields, Part copy);

  // Fills the ghosts that a stage reads, and calls `meanwhile` when those of early partitions are
  // whole.
  void fill_ghosts_while(Part copy, const std::function<void()>& meanwhile);
  void correct_fluxes() { ghosts_.correct_fluxes(pack(), ids_); }

  // Stages pass over a block that is asleep, so its three copies must be alike. Distributing the
  // blocks anew wakes them all, and makes a new generation.
  const std::vector<std::uint8_t>& asleep() const { return asleep_; }
  void set_asleep(std::vector<std::uint8_t> asleep);
  std::int64_t generation() const { return generation_; }

  // Counts the votes of this rank's blocks and remeshes. Returns whether the tree changed.
  bool adapt(const std::vector<Vote>& votes);

  // Distributes the blocks again if their costs have become too uneven. Returns whether any moved.
  bool rebalance();

  // Gives each block the ids that can reach it or its ghosts in a step of this many stages, and
  // frees those that have long been out of reach.
  void update_ids(int stages);

 private:
  // A block that may need what one of this rank's holds in a zone of it.
  struct Dependent {
    int block, id, zone;
  };

  std::vector<double> costs(const Tree& tree, const std::vector<IdSet>& ids) const;
  void remesh(Tree tree, MeshRecord record);
  void install(Tree tree, Distribution distribution, MeshRecord record, GhostPlan plan);
  void check_memory(const Pool::Demand& demand, int more_blocks = 0) const;
  static BlockNeeds needs_of(IdSet ids, const Surroundings& around) {
    return {ids, around.prolonged, (around.coarser_sides | around.finer_sides) != 0};
  }
  std::vector<BlockNeeds> needs(const std::vector<IdSet>& ids) const;
  IdSet completed(IdSet ids, const Location& location) const;
  void make_partitions();
  void find_dependents(int stages);
  std::vector<IdSet> needed_ids(int stages);

  MeshSpec spec_;
  const Fields& fields_;
  const MeshHooks& hooks_;
  FieldList ghost_fields_, remeshed_fields_;

  Tree tree_;
  Distribution distribution_;
  std::vector<IdSet> ids_;              // of every block
  std::vector<int> coarsen_votes_;      // of this rank's
  std::vector<std::uint8_t> idle_ids_;  // likewise
  std::int64_t blocks_gained_ = 0, blocks_lost_ = 0;

  Pool pool_;
  std::unique_ptr<Storage> storage_;
  Part current_ = Part::copy0;
  Ghosts ghosts_;
  bool ghosts_filled_ = false;

  SharedList<BlockInfo> info_;
  std::vector<std::uint8_t> asleep_;
  std::int64_t generation_ = 0;
  std::vector<Partition> partitions_;
  std::array<BlockList, 3> fine_sides_;
  std::vector<Dependent> dependents_;
  SharedList<int> reach_;  // by block: how far from a side its zones extend; empty if out of date
  mutable Array<std::int64_t> tallies_;
};

// Has any field ready to be read until the end of the scope.
class Activation {
 public:
  Activation(Mesh& mesh, Field field) : mesh_(mesh), field_(field), borrowed_(!mesh.active(field)) {
    mesh.activate(field);
  }
  Activation(const Activation&) = delete;
  Activation& operator=(const Activation&) = delete;
  ~Activation() {
    if (borrowed_) mesh_.deactivate(field_);
  }

 private:
  Mesh& mesh_;
  Field field_;
  bool borrowed_;
};

// The root blocks and static regions. Throws an InputError, before building it, if the ranks could
// not hold even one material on it.
Tree initial_tree(const MeshSpec& spec, const Fields& fields, bool check_memory);

}  // namespace tumult
