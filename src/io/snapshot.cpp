#include "io/snapshot.hpp"

#include "io/layout.hpp"
#include "io/swarms.hpp"
#include "io/xdmf.hpp"

namespace tumult {

void write_snapshot(Mesh& mesh, const RunState& run, const SnapshotStyle& style,
                    const std::string& path) {
  if (style.ghosts) mesh.fill_ghosts();
  const MeshRecord record = mesh.record();
  const SwarmFiles swarms(mesh, run, style);
  BlockFile file = parthenon_layout(mesh, record, run, style);
  file.describe = [&swarms, describe_mesh = file.describe](hid_t root) {
    describe_mesh(root);
    swarms.write(root);
  };
  file.write(mesh, path);
  if (style.swarm_xdmf) swarms.write_xdmf(run, path);
  if (style.xdmf) write_xdmf(mesh, run, style, path);
}

}  // namespace tumult
