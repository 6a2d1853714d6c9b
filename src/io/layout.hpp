// The datasets and attributes of Parthenon's layout, which snapshots and checkpoints share.
#pragma once

#include "io/block_file.hpp"
#include "io/snapshot.hpp"

namespace tumult {

// The points of a block that a file holds. Between cells, all elements have the extents of nodes.
Box stored_box(const Shape& shape, Centring centring, bool ghosts);

// The extents of a field's dataset after the first, which counts blocks.
h5::Extents field_row(const Fields& fields, const Variable& variable, const Box& box);

std::vector<std::string> component_names(const std::string& dataset, int components,
                                         int first_number = 0);

// The arguments must outlive the result.
BlockFile parthenon_layout(const Mesh& mesh, const RunState& run, const SnapshotStyle& style);

}  // namespace tumult
