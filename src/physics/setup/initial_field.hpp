// The magnetic field at the start of a run.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "physics/common/magnetic.hpp"

namespace tumult {

// It is the sum of a field that is given on faces and the curl of a potential. Points and
// components are Cartesian, as regions see them, and the units are the deck's.
struct InitialField {
  using Vectors = std::function<std::vector<Position>(std::span<const Position>)>;

  Vectors on_faces{}, potential{};
};

InitialField::Vectors at_each_point(const std::function<Position(const Position&)>& vector_at);

// Throws an InputError if it has a divergence.
void generate_field(Mesh& mesh, const Magnetic& magnetic, const InitialField& field);

}  // namespace tumult
