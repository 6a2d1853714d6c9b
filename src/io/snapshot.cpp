#include "io/snapshot.hpp"

#include "io/layout.hpp"
#include "io/swarms.hpp"
#include "io/xdmf.hpp"

namespace tumult {

void write_snapshot(Mesh& mesh, const RunState& run, const SnapshotStyle& style,
                    const std::string& path) {
  if (style.ghosts) mesh.fill_ghosts();
  const SwarmFiles swarms(mesh, run, style);
  BlockFile file = parthenon_layout(mesh, run, style);
  swarms.add_to(file);
  file.write(mesh, path);
  if (style.swarm_xdmf) swarms.write_xdmf(run, path);
  if (style.xdmf) write_xdmf(mesh, run, style, path);
}

}  // namespace tumult
