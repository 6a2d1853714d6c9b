#include <chrono>

#include "exec/par_for.hpp"
#include "exec/profile.hpp"

namespace tumult::profile {
namespace {

// Each thread of a GPU keeps several reads in flight, and each of a CPU takes a stretch.
struct Copy {
  static constexpr int each = backend::simd_teams ? 512 : 4;

  const double* from;
  double* to;
  std::int64_t count;

  TUMULT_INLINE void operator()(std::int64_t thread) const {
    const std::int64_t first = backend::simd_teams ? thread * each : thread,
                       step = backend::simd_teams ? 1 : count / each;
    double values[each];
    for (int n = 0; n < each; ++n) values[n] = from == nullptr ? 1 : from[first + n * step];
    for (int n = 0; n < each; ++n) to[first + n * step] = values[n];
  }
};

}  // namespace

double copy_bandwidth() {
  constexpr std::int64_t count = std::int64_t{1} << 26;
  const Array<double> from(count), to(count);
  par_for("fill", count / Copy::each, Copy{nullptr, from.data(), count});
  double best = 0;
  for (int trial = 0; trial < 6; ++trial) {
    backend::fence();
    const auto start = std::chrono::steady_clock::now();
    par_for("copy", count / Copy::each, Copy{from.data(), to.data(), count});
    backend::fence();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    best = max(best, 2.0 * count * sizeof(double) / taken.count());
  }
  return best;
}

}  // namespace tumult::profile
