// The XML file through which ParaView reads a snapshot.
#pragma once

#include "io/snapshot.hpp"

namespace tumult {

std::string xml_escaped(const std::string& text);

// Writes `snapshot_path` + ".xdmf". All ranks call it.
void write_xdmf(const Mesh& mesh, const RunState& run, const SnapshotStyle& style,
                const std::string& snapshot_path);

}  // namespace tumult
