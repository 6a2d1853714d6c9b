// Shares a loop among the host's threads, where that saves time.
//
// Starting and joining threads costs microseconds, and on a busy machine a whole time slice. So a
// loop that one thread would finish sooner stays on it, and fewer threads are used while the loops
// lose time in waiting for one that has no core. No result depends on the number of threads.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "base/real.hpp"

namespace tumult::host {

// Allows so many threads, unless OMP_NUM_THREADS is set.
void use_cores(int cores);

// The most threads that a loop may use.
int threads();

// Chooses the number of threads from the time that they have saved or lost.
class ThreadGovernor {
 public:
  // At the time `now`, in seconds.
  int allowed(int most, double now);

  // A loop ended at `now`. It took `wall` seconds, and would have taken `serial` on one thread.
  void record(double serial, double wall, double now);

 private:
  int halvings_ = 0, allowed_ = 1;
  double saved_ = 0, pause_ = 0, retry_at_ = 0;
};

using Stretch = void (*)(const void* body, std::int64_t first, std::int64_t end);

// Calls stretch(body, first, end) for stretches that cover 0 to count. `seconds_an_item` is kept
// from one call of the loop to the next.
void share_out(std::atomic<double>& seconds_an_item, std::int64_t count, Stretch stretch,
               const void* body);

// body(first, end) for stretches that cover 0 to count, whatever the back end.
template <class Body>
void for_stretches(std::int64_t count, const Body& body) {
  static std::atomic<double> seconds_an_item{0};
  share_out(
      seconds_an_item, count,
      [](const void* erased, std::int64_t first, std::int64_t end) {
        (*static_cast<const Body*>(erased))(first, end);
      },
      &body);
}

// body(n) for 0 <= n < count.
template <class Body>
void parallel_for(int count, const Body& body) {
  for_stretches(count, [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t n = first; n < end; ++n) body(static_cast<int>(n));
  });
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
