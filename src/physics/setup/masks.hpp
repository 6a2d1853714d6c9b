// The analytic shapes of regions.
#pragma once

#include <functional>
#include <string>

#include "base/vec3.hpp"
#include "deck/reader.hpp"

namespace tumult {

using Inside = std::function<bool(const Position&)>;

struct Mask {
  Inside inside;  // empty if the region's Python class decides
  bool invert;
};

// The shape that a region's block describes.
Mask read_mask(Reader& reader, const std::string& block);

}  // namespace tumult
