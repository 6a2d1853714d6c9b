#include "exec/threads.hpp"

#include <omp.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>

namespace tumult::host {
namespace {

// The governor's terms, in seconds. Threads may lose `tolerated_loss` beyond what they have lately
// saved, of which `most_saved` is remembered. They are then halved for a pause of at least
// `pause_for_each_loss` times the loss, so that trying again costs a twentieth of the run at most.
constexpr double tolerated_loss = 2e-3, most_saved = 0.03, pause_for_each_loss = 20,
                 longest_pause = 2;

double seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// The shortest loop that is shared. It is some ten times the cost of starting and joining the
// threads, since their caches must also fetch what another thread wrote.
double worth_sharing(int team) { return 30e-6 + 2e-6 * team; }

struct Shared {
  double own_seconds = 0, all_seconds = 0;  // of work, by the calling thread and by all
  std::int64_t own_items = 0;
};

Shared run_on_team(int team, std::int64_t first, std::int64_t end, Stretch stretch,
                   const void* body) {
  Shared shared;
  double all_seconds = 0;
  std::atomic<std::int64_t> next{first};
#pragma omp parallel num_threads(team) reduction(+ : all_seconds)
  {
    const double start = seconds();
    std::int64_t items = 0, from = next.load(std::memory_order_relaxed);
    while (from < end) {
      const std::int64_t to = from + ceil_div<std::int64_t>(end - from, std::int64_t{2} * team);
      if (!next.compare_exchange_weak(from, to, std::memory_order_relaxed)) continue;
      stretch(body, from, to);
      items += to - from;
      from = to;
    }
    all_seconds = seconds() - start;
    if (omp_get_thread_num() == 0) shared = {all_seconds, 0, items};
  }
  shared.all_seconds = all_seconds;
  return shared;
}

}  // namespace

void use_cores(int cores) {
  if (std::getenv("OMP_NUM_THREADS") == nullptr) omp_set_num_threads(cores);
}

int threads() { return omp_get_max_threads(); }

int ThreadGovernor::allowed(int most, double now) {
  if (halvings_ > 0 && now >= retry_at_) {
    --halvings_;
    retry_at_ = now + pause_;
    saved_ = 0;
  }
  return allowed_ = max(most >> halvings_, 1);
}

void ThreadGovernor::record(double serial, double wall, double now) {
  saved_ = min(saved_ + (serial - wall), most_saved);
  if (saved_ == most_saved && halvings_ == 0) pause_ = 0;
  if (saved_ >= -tolerated_loss || allowed_ == 1) return;
  pause_ = max(-saved_ * pause_for_each_loss, min(2 * pause_, longest_pause));
  retry_at_ = now + pause_;
  saved_ = 0;
  ++halvings_;
}

void share_out(std::atomic<double>& seconds_an_item, std::int64_t count, Stretch stretch,
               const void* body) {
  const int most = count > 1 && omp_in_parallel() == 0 ? threads() : 1;
  if (most == 1) return stretch(body, 0, count);
  thread_local ThreadGovernor governor;
  double start = seconds(), each = seconds_an_item.load(std::memory_order_relaxed);
  const int team = governor.allowed(most, start);
  if (team == 1) return stretch(body, 0, count);

  // The loop starts on this thread unless its last call was long. Its first sixteenth is timed, in
  // case this call is much longer.
  std::int64_t first = 0;
  if (each * static_cast<double>(count) < worth_sharing(team)) {
    first = ceil_div<std::int64_t>(count, 16);
    stretch(body, 0, first);
    const double timed = seconds();
    each = (timed - start) / static_cast<double>(first);
    if (count - first < 2 || each * static_cast<double>(count - first) < 2 * worth_sharing(team)) {
      stretch(body, first, count);
      return seconds_an_item.store((seconds() - start) / static_cast<double>(count),
                                   std::memory_order_relaxed);
    }
    start = timed;
  }

  // A thread that loses its core inflates the time of all threads, or that of the caller for each
  // item. The lesser estimate of the serial time is the sound one.
  const Shared shared = run_on_team(team, first, count, stretch, body);
  const auto items = static_cast<double>(count - first);
  if (shared.own_items > 0) each = shared.own_seconds / static_cast<double>(shared.own_items);
  const double serial = min(each * items, shared.all_seconds), end = seconds();
  seconds_an_item.store(serial / items, std::memory_order_relaxed);
  governor.record(serial, end - start, end);
}

}  // namespace tumult::host
