// Passing over blocks that a step would not change.
//
// A block is calm if it is uniform, ghosts included, and sleeps while it and all that touch it are
// calm. No scheme here moves a disturbance into uniform matter by more than a cell a stage, so it
// wakes in time. The test reads only the state: not the units, the step, nor the run's past.
#pragma once

#include "deck/reader.hpp"
#include "package/registry.hpp"

namespace tumult {

// Precedes hydrodynamics, which asks who sleeps.
void register_sleep(Reader& reader, Registry& registry);

}  // namespace tumult
