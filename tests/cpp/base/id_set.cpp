#include "base/id_set.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace tumult {
namespace {

std::vector<int> members(IdSet set) {
  std::vector<int> ids;
  for (const int id : set) ids.push_back(id);
  return ids;
}

TEST(IdSet, ListsItsMembersInOrder) {
  const IdSet set = IdSet::only(63) | IdSet::only(5) | IdSet::only(32);
  EXPECT_EQ(members(set), (std::vector{5, 32, 63}));
  EXPECT_EQ(set.size(), 3);
  EXPECT_EQ(set.front(), 5);
  EXPECT_TRUE(set.has(63) && !set.has(31));
  EXPECT_EQ(members(set - IdSet::first(33)), std::vector{63});
}

TEST(IdSet, RunsFromEmptyToFull) {
  EXPECT_TRUE(IdSet::first(0).empty() && members({}).empty());
  for (int count = 0; count <= IdSet::capacity; ++count)
    EXPECT_EQ(IdSet::first(count).size(), count);
}

}  // namespace
}  // namespace tumult
