// The shape of a beam and its rays, from the keys of its block.
#pragma once

#include <optional>

#include "deck/reader.hpp"
#include "mesh/mesh_spec.hpp"
#include "physics/lasers/beam.hpp"

namespace tumult {

inline constexpr int most_rays = 10'000'000;  // of all beams

// It is nothing if the keys have errors, which are reported. A tabulated spot adds to `rows`.
std::optional<Beam> read_beam(Reader& reader, const std::string& block, const MeshSpec& mesh,
                              std::vector<SpotRow>& rows);

}  // namespace tumult
