// Optically thin cooling, and heating in proportion to the density.
#pragma once

#include "deck/reader.hpp"
#include "package/registry.hpp"

namespace tumult {

void register_cooling(Reader& reader, Registry& registry);

}  // namespace tumult
