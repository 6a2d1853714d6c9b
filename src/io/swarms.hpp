// Particles in snapshots and checkpoints.
#pragma once

#include "base/hdf5.hpp"
#include "deck/reader.hpp"
#include "io/block_file.hpp"
#include "io/snapshot.hpp"

namespace tumult {

void read_swarm_choices(Reader& reader, const std::string& block, const Registry& registry,
                        SnapshotStyle& style);

// Each rank writes its own particles.
class SwarmFiles {
 public:
  SwarmFiles(Mesh& mesh, const RunState& run, const SnapshotStyle& style);  // on all ranks

  // This object must outlive the file's writing.
  void add_to(BlockFile& file) const;

  // Writes `snapshot_path` + ".swarm.xdmf". All ranks call it.
  void write_xdmf(const RunState& run, const std::string& snapshot_path) const;

 private:
  struct Share {
    ParticleColumns columns;
    std::vector<std::int64_t> offsets;  // by block
    hsize_t first, total;
  };

  std::map<std::string, Share> swarms_;
};

// Gives a swarm those particles of a checkpoint that lie in this rank's blocks.
void restore_swarm(hid_t file, const std::string& name, const Mesh& mesh, const Swarm& swarm);

}  // namespace tumult
