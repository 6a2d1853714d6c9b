// The governor is given made-up times, so nothing here depends on the machine.
#include "exec/threads.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace tumult::host {
namespace {

// The time of many loops, over their time on one thread. `wall(team, now)` is that of one.
template <class Wall>
double slowdown(int most, double serial, int loops, const Wall& wall) {
  ThreadGovernor governor;
  double now = 0;
  for (int n = 0; n < loops; ++n) {
    const int team = governor.allowed(most, now);
    const double taken = team == 1 ? serial : wall(team, now);
    now += taken;
    if (team > 1) governor.record(serial, taken, now);
  }
  return now / (serial * loops);
}

TEST(ThreadGovernor, KeepsAllThreadsWhileTheySaveTime) {
  const auto wall = [](int team, double /*now*/) { return 1e-3 / team + 1e-5; };
  EXPECT_NEAR(slowdown(8, 1e-3, 10000, wall), 0.135, 1e-9);
}

TEST(ThreadGovernor, LosesLittleIfEveryJoinWaitsForATimeSlice) {
  for (const int most : {2, 8, 64}) {
    for (const double serial : {1e-4, 1e-3, 1e-2})
      EXPECT_LT(slowdown(most, serial, static_cast<int>(10 / serial),
                         [=](int, double) { return serial + 8e-3; }),
                1.1);
  }
}

TEST(ThreadGovernor, SettlesOnTheCoresThatAreFree) {
  const auto wall = [](int team, double /*now*/) { return team <= 4 ? 1e-3 / team : 8e-3; };
  EXPECT_LT(slowdown(16, 1e-3, 40000, wall), 0.3);
}

TEST(ThreadGovernor, TakesTheThreadsBackWhenTheMachineClears) {
  const auto wall = [](int team, double now) { return now < 1 ? 8e-3 : 1e-3 / team; };
  EXPECT_LT(slowdown(8, 1e-3, 100000, wall), 0.17);
}

TEST(Threads, VisitEachItemOnce) {
  for (const int count : {0, 1, 2, 17, 100000}) {
    std::vector<int> visits(count);
    for (int call = 0; call < 3; ++call) parallel_for(count, [&](int n) { ++visits[n]; });
    EXPECT_EQ(std::ranges::count(visits, 3), count);
  }
}

}  // namespace
}  // namespace tumult::host
