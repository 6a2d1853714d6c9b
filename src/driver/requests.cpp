#include "driver/requests.hpp"

#include <array>
#include <atomic>
#include <filesystem>
#include <regex>
#include <utility>

#include "base/errors.hpp"
#include "base/real.hpp"
#include "deck/values.hpp"
#include "mesh/ranks/interrupt.hpp"
#include "mesh/ranks/ranks.hpp"

namespace tumult {
namespace {

const std::map<int, std::string> stop_signals{
    {SIGTERM, "SIGTERM"}, {SIGINT, "SIGINT"}, {SIGUSR1, "SIGUSR1"}, {SIGALRM, "SIGALRM"}};

double seconds_in(const std::string& text) {
  if (text.empty()) return infinity;
  std::smatch parts;
  if (!std::regex_match(text, parts, std::regex(R"((\d{1,6}):(\d{1,6}):(\d{1,6}))"))) {
    throw InputError("-t: expected hh:mm:ss, found " + in_quotes(text));
  }
  return 3600 * std::stod(parts[1]) + 60 * std::stod(parts[2]) + std::stod(parts[3]);
}

// A rank that hangs may be inside MPI, so this just exits, and the launcher ends the others.
void watch(const std::stop_token& stop, const std::atomic<std::int64_t>& polls, int seconds) {
  Stopwatch idle;
  for (std::int64_t seen = 0; !stop.stop_requested();
       std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
    if (std::exchange(seen, polls) != polls) idle = {};
    if (idle.seconds() < seconds) continue;
    std::fprintf(stderr, "error on rank %d: the watchdog saw no cycle end within %d s\n",
                 ranks::rank(), seconds);
    std::_Exit(3);
  }
}

}  // namespace

Requests::Requests(const std::string& wall_limit, const std::string& directory,
                   int watchdog_seconds)
    : trigger_(std::filesystem::path(directory) / "output_now") {
  ranks::together([&] { wall_limit_ = seconds_in(wall_limit); });
  if (watchdog_seconds > 0) watchdog_ = std::jthread(watch, std::cref(polls_), watchdog_seconds);
  interrupt::note(0);
  struct sigaction action {};
  action.sa_flags = SA_RESTART;
  action.sa_handler = interrupt::note;
  for (const auto& [signal, name] : stop_signals)
    sigaction(signal, &action, &earlier_handlers_[signal]);
  action.sa_handler = SIG_IGN;  // so that a limit on file size is an error that can be reported
  sigaction(SIGXFSZ, &action, &earlier_handlers_[SIGXFSZ]);
}

Requests::~Requests() {
  for (const auto& [signal, action] : earlier_handlers_) sigaction(signal, &action, nullptr);
}

bool Requests::sees_trigger_file() {
  if (!ranks::is_root() || since_start_.seconds() < next_look_) return false;
  next_look_ = since_start_.seconds() + 0.1;
  std::error_code ignored;
  return std::filesystem::exists(trigger_, ignored);
}

void Requests::join(ranks::Reduction& reduction) {
  asked_ = {interrupt::signal(), since_start_.seconds() >= wall_limit_ ? 1 : 0,
            sees_trigger_file() ? 1 : 0};
  reduction.add(*asked_, ranks::Combine::max);
}

Requests::Pending Requests::poll() {
  ++polls_;
  if (!asked_) {
    ranks::Reduction reduction;
    join(reduction);
    reduction.run();
  }
  const auto [signal, late, output] =
      std::exchange(asked_, {}).value_or(std::array<std::int64_t, 3>());
  if (output != 0) {
    ranks::together([&] {
      if (ranks::is_root()) std::filesystem::remove(trigger_);
    });
  }
  if (signal != 0) return {"received " + stop_signals.at(static_cast<int>(signal)), output != 0};
  return {late != 0 ? "reached the wall-clock limit" : "", output != 0};
}

}  // namespace tumult
