// The processor and memory of the machine itself, which every back end uses.
#pragma once

#include <cstddef>
#include <string>

#include "exec/threads.hpp"

namespace tumult::host {

void* allocate(std::size_t bytes);  // aligned to a cache line
void release(void* data);

// The least of what the system, the control group and the address-space limit leave to one rank.
std::size_t free_bytes(int sharers);

std::string processor_name();

// This thread's scratch, grown to at least `size` values.
Real* scratch(std::size_t size);

}  // namespace tumult::host
