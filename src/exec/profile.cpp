#include "exec/profile.hpp"

#include <array>
#include <chrono>
#include <map>
#include <utility>

#include "exec/memory.hpp"

namespace tumult::profile {
namespace {

using Clock = std::chrono::steady_clock;
using Place = std::array<std::string, 2>;  // by Region::Kind

struct Spent {
  double seconds;
  std::int64_t calls;
};

std::map<Place, Spent> spent;
Place place;
std::vector<std::string> interrupted;  // by the open regions
Clock::time_point since;

void charge() {
  const Clock::time_point now = Clock::now();
  spent[place].seconds += std::chrono::duration<double>(now - std::exchange(since, now)).count();
}

}  // namespace

Recording::Recording() {
  spent.clear();
  place = {};
  since = Clock::now();
  recording = true;
}

Recording::~Recording() { recording = false; }

std::vector<Entry> Recording::entries() {
  charge();
  std::vector<Entry> entries;
  entries.reserve(spent.size());
  for (const auto& [where, sum] : spent)
    entries.push_back({where[0].empty() ? "other" : where[0], where[1], sum.seconds, sum.calls});
  return entries;
}

void Region::open(const char* label) const {
  charge();
  interrupted.push_back(std::exchange(place[kind_], label));
  ++spent[place].calls;
  backend::begin_mark(label);
}

void Region::close() const {
  backend::end_mark();
  charge();
  place[kind_] = std::move(interrupted.back());
  interrupted.pop_back();
}

}  // namespace tumult::profile
