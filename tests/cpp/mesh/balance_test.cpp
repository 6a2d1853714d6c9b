#include <numeric>

#include "sandbox.hpp"

namespace tumult::test {
namespace {

// Of a row of blocks.
Distribution distributed(const std::vector<int>& costs, int ranks) {
  std::vector<CostedBlock> blocks;
  blocks.reserve(costs.size());
  for (const int cost : costs)
    blocks.push_back({{0, {static_cast<int>(blocks.size()), 0, 0}}, cost});
  return {blocks, ranks};
}

std::vector<int> shares(const std::vector<int>& costs, int ranks) {
  const Distribution distribution = distributed(costs, ranks);
  std::vector<int> counts(ranks);
  for (int id = 0; id < std::ssize(costs); ++id) ++counts[distribution.owner({0, {id, 0, 0}})];
  for (int rank = 0; rank < ranks; ++rank) EXPECT_EQ(distribution.count(rank), counts[rank]);
  return counts;
}

// The cost of the busiest rank, less the mean.
double excess(const Mesh& mesh, const std::function<double(int)>& cost_of) {
  double own = 0;
  for (int b = 0; b < mesh.blocks(); ++b) own += cost_of(b);
  const std::vector<double> all = ranks::gather(std::vector{own});
  return std::ranges::max(all) - std::reduce(all.begin(), all.end()) / ranks::count();
}

TEST(Distribution, GivesABlockToThePartThatHoldsItsMiddle) {
  EXPECT_EQ(shares(std::vector(10, 1), 4), (std::vector{2, 3, 2, 3}));
  EXPECT_EQ(shares({1, 1}, 5), (std::vector{0, 1, 0, 1, 0}));
  EXPECT_EQ(shares({4, 1, 1, 1, 1, 2, 2}, 3), (std::vector{1, 4, 2}));
  EXPECT_EQ(shares({1, 1, 1, 1, 100}, 3), (std::vector{4, 1, 0}));
}

TEST(Distribution, NoRankExceedsTheMeanByMoreThanABlock) {
  std::mt19937 random(1);
  for (int ranks = 1; ranks < 40; ++ranks) {
    std::vector<int> costs(1 + random() % 200);
    double total = 0;
    for (int& cost : costs) total += cost = 1 + static_cast<int>(random() % 9);
    auto first = costs.begin();
    for (const int count : shares(costs, ranks)) {
      EXPECT_LT(std::reduce(first, first + count), total / ranks + 9);
      first += count;
    }
  }
}

// Counters that differ from block to block.
MeshRecord busy_record(const Leaves& leaves) {
  MeshRecord record{.blocks_gained = 12, .blocks_lost = 3};
  for (int id = 0; id < std::ssize(leaves); ++id) {
    record.ids.push_back(IdSet::only(id % 2) | IdSet::only(id % 3));
    record.coarsen_votes.push_back(id);
    for (int n = 0; n < 3; ++n) record.idle_ids.push_back((id + n) % 5);
  }
  return record;
}

TEST(Rebalance, BlocksMigrateWithTheirStateAndCounters) {
  MeshSpec spec = Case{"", {6, 4, 1}, {5, 4, 1}, 2, 2, "PPRO"}.spec();
  spec.balancer = Balancer::manual;
  double cost_at_bottom = 1;
  const MeshHooks hooks{.manual_cost = [&](const Location& block, IdSet /*ids*/) {
    return block.index.y >> block.level == 0 ? cost_at_bottom : 1;
  }};
  const Leaves leaves = random_leaves(spec, 3);
  Sandbox box(spec, sample_fields(true), leaves, {}, hooks);
  Mesh& mesh = box.mesh;
  const MeshRecord record = busy_record(leaves);
  mesh.arrange(leaves, record);
  mesh.set_current(Part::copy1);
  const std::vector<Field> fields = box.fields.select(&FieldSpec::remeshed);
  const auto profile = [&](Site site) {  // blocks agree on the points that they share
    if (site.stagger != Int3{}) return 1.0 + site.element + site.position.y;
    return noise(site);
  };
  fill(mesh, fields, profile);
  EXPECT_FALSE(rebalance(mesh));

  cost_at_bottom = 50;
  EXPECT_EQ(rebalance(mesh), ranks::count() > 1);
  EXPECT_LE(excess(mesh, [&](int b) { return hooks.manual_cost(mesh.location(b), {}); }), 50);
  EXPECT_FALSE(rebalance(mesh));
  EXPECT_TRUE(matches(mesh, fields, Domain::interior, profile));
  const MeshRecord after = record_of(mesh);
  EXPECT_EQ(after.ids, record.ids);
  EXPECT_EQ(after.coarsen_votes, record.coarsen_votes);
  EXPECT_EQ(after.idle_ids, record.idle_ids);
  EXPECT_EQ(after.blocks_gained, 12);
  EXPECT_EQ(after.blocks_lost, 3);
}

TEST(Rebalance, DefaultCostsFollowTheMaterials) {
  MeshSpec spec = Case{"", {8, 1, 1}, {84, 1, 1}, 2, 0, "OO"}.spec();
  spec.balance_tolerance = 0.2;
  spec.dealloc_count = 0;
  const auto stage_cost = [](IdSet ids) { return ids.size() > 1 ? 400.0 : 100.0; };
  Sandbox box(spec, sample_fields(false), static_leaves(spec), {}, {.stage_cost = stage_cost});
  const Field sparse = box.fields.sparse_controller();
  const auto profile = [](const Site& site) {
    return site.variable.id == 0 || site.block < 20 ? noise(site) : 0;
  };
  fill(box.mesh, {sparse}, profile);
  update_ids(box.mesh);
  EXPECT_EQ(rebalance(box.mesh), ranks::count() > 1);
  EXPECT_LE(excess(box.mesh, [&](int b) { return stage_cost(box.mesh.ids(b)); }), 400);
  EXPECT_TRUE(matches(box.mesh, {sparse}, Domain::interior, profile, 0));
}

TEST(Rebalance, BlocksThatSleepCountForLittle) {
  const MeshSpec spec = Case{"", {8, 1, 1}, {210, 1, 1}, 2, 0, "OO"}.spec();
  Sandbox box(spec, sample_fields(false), static_leaves(spec), {},
              {.stage_cost = [](IdSet) { return 100; }});
  Mesh& mesh = box.mesh;
  const auto awake = [&](int b) { return mesh.location(b).index.x < 42 ? 1 : 0; };
  std::vector<std::uint8_t> asleep(mesh.blocks());
  for (int b = 0; b < mesh.blocks(); ++b) asleep[b] = 1 - awake(b);
  mesh.set_asleep(asleep);
  EXPECT_EQ(rebalance(mesh), ranks::count() > 1);
  EXPECT_LE(excess(mesh, awake), 1);
}

// In a row of blocks a rank has the ranks before and after it as neighbours.
TEST(Messages, OneGoesToEachNeighbourWithoutAbsentMaterials) {
  const MeshSpec spec = Case{"", {8, 4, 1}, {2 * ranks::count(), 1, 1}, 2, 0, "OOOO"}.spec();
  const int neighbours = (ranks::rank() > 0 ? 1 : 0) + (ranks::rank() < ranks::count() - 1 ? 1 : 0);
  for (const IdSet ids : {IdSet::only(1), IdSet::first(3)}) {
    const Leaves leaves = static_leaves(spec);
    Sandbox box(spec, sample_fields(false), leaves, std::vector(leaves.size(), ids));
    const ranks::Traffic before = ranks::sent();
    box.mesh.fill_ghosts();
    const int dense_components = 4, ghost_cells = 2 * 4;
    EXPECT_EQ(ranks::sent().messages - before.messages, neighbours);
    EXPECT_EQ(ranks::sent().bytes - before.bytes,
              neighbours * ghost_cells * (dense_components + ids.size()) * int{sizeof(Real)});
  }
}

TEST(Messages, ManyMovesBetweenLevelsShareOne) {
  const MeshSpec spec = Case{"", {8, 8, 1}, {3, 3, 1}, 2, 3, "PPPP"}.spec();
  Sandbox box(spec, sample_fields(true), random_leaves(spec, 1));
  const std::int64_t before = ranks::sent().messages;
  box.mesh.fill_ghosts();
  const std::int64_t messages = ranks::sent().messages - before;
  EXPECT_LT(messages, ranks::count());
  EXPECT_EQ(messages > 0, ranks::count() > 1);
}

}  // namespace
}  // namespace tumult::test
