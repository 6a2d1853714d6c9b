// What the world outside asks of a run: signals, the wall-clock limit and the file output_now.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <map>
#include <optional>
#include <string>
#include <thread>

#include "mesh/ranks/reduction.hpp"

namespace tumult {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Now::now() - start_).count(); }

 private:
  using Now = std::chrono::steady_clock;
  Now::time_point start_ = Now::now();
};

// Catches the signals for as long as it lives.
class Requests {
 public:
  // `wall_limit` is hh:mm:ss from now, or empty. Throws an InputError if it is neither. With a
  // watchdog, the program ends if that long passes between two polls.
  Requests(const std::string& wall_limit, const std::string& directory, int watchdog_seconds);
  Requests(const Requests&) = delete;
  Requests& operator=(const Requests&) = delete;
  ~Requests();

  struct Pending {
    std::string stop;  // why the run should stop; empty if it should not
    bool output;
  };

  // Lets a reduction that is made anyway carry what the next poll needs.
  void join(ranks::Reduction& reduction);

  // All ranks call it, and get the same answer.
  Pending poll();

 private:
  bool sees_trigger_file();

  std::optional<std::array<std::int64_t, 3>> asked_;  // a signal, the limit, the file
  double wall_limit_ = 0;
  std::string trigger_;
  Stopwatch since_start_;
  double next_look_ = 0;  // for the file, which is slow to ask about on a cluster
  std::map<int, struct sigaction> earlier_handlers_;
  std::atomic<std::int64_t> polls_ = 0;
  std::jthread watchdog_;
};

}  // namespace tumult
