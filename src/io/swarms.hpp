// Particles in snapshots.
#pragma once

#include "base/hdf5.hpp"
#include "deck/reader.hpp"
#include "io/snapshot.hpp"

namespace tumult {

void read_swarm_choices(Reader& reader, const std::string& block, const Registry& registry,
                        SnapshotStyle& style);

class SwarmFiles {
 public:
  SwarmFiles(Mesh& mesh, const RunState& run, const SnapshotStyle& style);  // on all ranks

  void write(hid_t snapshot) const;  // on the root

  // Writes `snapshot_path` + ".swarm.xdmf". All ranks call it.
  void write_xdmf(const RunState& run, const std::string& snapshot_path) const;

 private:
  int blocks_;
  std::map<std::string, Particles> swarms_;
};

}  // namespace tumult
