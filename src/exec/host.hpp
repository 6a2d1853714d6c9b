// The processor and memory of the machine itself, which every back end uses.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/real.hpp"

namespace tumult::host {

void* allocate(std::size_t bytes);  // aligned to a cache line
void release(void* data);

// The least of what the system, the control group and the address-space limit leave to one rank.
std::size_t free_bytes(int ranks_on_node);

std::string processor_name();

// Gives each rank of the node an equal share of the cores, unless OMP_NUM_THREADS is set.
void share_cores(int ranks_on_node);
int threads();

// This thread's scratch, grown to at least `size` values.
Real* scratch(std::size_t size);

// Calls body(n) for 0 <= n < count on the host's threads, whatever the back end.
template <class Body>
void parallel_for(int count, const Body& body) {
#pragma omp parallel for schedule(dynamic) if (count > 1)
  for (int n = 0; n < count; ++n) body(n);
}

// The results of body(first, end), in order, for stretches that cover 0 to count. There is at least
// one, and more only if each gets enough to be worth a thread.
template <class Body>
auto in_stretches(int count, const Body& body) {
  const int parts = max(1, min(threads(), count / 32));
  const auto start = [=](std::int64_t part) { return static_cast<int>(count * part / parts); };
  std::vector<decltype(body(0, 0))> results(parts);
  parallel_for(parts, [&](int part) { results[part] = body(start(part), start(part + 1)); });
  return results;
}

}  // namespace tumult::host
