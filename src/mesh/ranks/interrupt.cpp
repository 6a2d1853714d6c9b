#include "mesh/ranks/interrupt.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>

#include "mesh/ranks/ranks.hpp"

namespace tumult::interrupt {
namespace {

constexpr std::int64_t second = 1'000'000'000, longest_stride = 64;

std::atomic<int> caught = 0;
std::atomic<std::int64_t> caught_at = 0;

// The ranks confer at every stride-th call.
std::int64_t stride = 1, calls = 0, conferred_at = 0;

std::int64_t now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

void note(int signal) {
  if (signal == 0) {
    stride = 1;
    calls = 0;
  }
  if (caught == 0) caught_at = now();
  caught = signal;
}

int signal() { return caught; }

bool is_overdue() { return caught != 0 && now() - caught_at > second; }

void heed() {
  if (++calls >= stride) heed_now();
}

void heed_now() {
  std::array<std::int64_t, 2> shared{is_overdue() ? 1 : 0, now() - conferred_at};
  ranks::combine(shared, ranks::Combine::max);
  const auto [overdue, waited] = shared;
  if (ranks::count() > 1)
    stride = std::clamp(stride * (second / 10) / (waited + 1), std::int64_t{1},
                        std::min(2 * stride, longest_stride));
  calls = 0;
  conferred_at = now();
  if (overdue != 0) throw Interrupted();
}

}  // namespace tumult::interrupt
