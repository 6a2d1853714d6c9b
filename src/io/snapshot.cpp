#include "io/snapshot.hpp"

#include "io/layout.hpp"
#include "io/xdmf.hpp"

namespace tumult {

void write_snapshot(Mesh& mesh, const RunState& run, const SnapshotStyle& style,
                    const std::string& path) {
  if (style.ghosts) mesh.fill_ghosts();
  const MeshRecord record = mesh.record();
  parthenon_layout(mesh, record, run, style).write(mesh, path);
  if (style.xdmf) write_xdmf(mesh, run, style, path);
}

}  // namespace tumult
