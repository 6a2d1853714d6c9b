// Checkpoints: a snapshot of the independent fields, with the deck, the ledger and a checksum.
// All ranks make these calls together.
#pragma once

#include "io/snapshot.hpp"

namespace tumult {

// Of the style, only `xdmf` and `compression` count.
void write_checkpoint(Mesh& mesh, const RunState& run, SnapshotStyle style,
                      const std::string& path);

struct Checkpoint {
  std::string path;
  Deck deck;
  Ledger ledger;
  std::map<std::string, std::vector<double>> arrays;

  // Throws an InputError that says what is wrong, unless the file is a whole checkpoint.
  static Checkpoint open(const std::string& path);

  // The whole checkpoint of this problem that was written last. Warns of newer ones that are
  // damaged.
  static std::optional<Checkpoint> newest(const std::string& directory,
                                          const std::string& problem_id, Findings& findings);

  Tree tree(const MeshSpec& spec) const;

  // Arranges and fills the mesh.
  void restore(Mesh& mesh) const;
};

}  // namespace tumult
