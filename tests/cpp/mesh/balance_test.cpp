#include "sandbox.hpp"

namespace tumult::test {
namespace {

std::vector<int> shares(const std::vector<double>& costs, int ranks) {
  const Distribution distribution(costs, ranks);
  std::vector<int> counts(ranks);
  for (int id = 0; id < static_cast<int>(costs.size()); ++id) ++counts[distribution.owner(id)];
  for (int rank = 0; rank < ranks; ++rank) EXPECT_EQ(distribution.count(rank), counts[rank]);
  return counts;
}

TEST(Distribution, FillsFromTheLastRank) {
  EXPECT_EQ(shares(std::vector(10, 1.0), 4), (std::vector{2, 2, 3, 3}));
  EXPECT_EQ(shares({1, 1}, 5), (std::vector{0, 0, 0, 1, 1}));
  EXPECT_EQ(shares({4, 1, 1, 1, 1, 2, 2}, 3), (std::vector{1, 4, 2}));
  EXPECT_EQ(shares({1, 1, 1, 1, 100}, 3), (std::vector{2, 2, 1}));
  EXPECT_EQ(Distribution({1, 1, 1, 1}, 2).imbalance({1, 1, 1, 5}), 1.5);
}

TEST(Distribution, NoRankExceedsTheMeanByMoreThanABlock) {
  std::mt19937 random(1);
  for (int ranks = 1; ranks < 40; ++ranks) {
    std::vector<double> costs(1 + random() % 200);
    double total = 0;
    for (double& cost : costs) total += cost = 1.0 + random() % 9;
    EXPECT_LT(Distribution(costs, ranks).imbalance(costs) * total / ranks, total / ranks + 9);
  }
}

// Counters that differ from block to block.
MeshRecord busy_record(const Tree& tree) {
  MeshRecord record{.blocks_gained = 12, .blocks_lost = 3};
  for (int id = 0; id < tree.size(); ++id) {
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
  const Tree tree = random_tree(spec, 3);
  Sandbox box(spec, sample_fields(true), tree, {}, hooks);
  Mesh& mesh = box.mesh;
  const MeshRecord record = busy_record(tree);
  mesh.arrange(tree, record);
  mesh.set_current(Part::copy1);
  const std::vector<Field> fields = box.fields.select(&FieldSpec::remeshed);
  const auto profile = [&](Site site) {  // blocks agree on the points that they share
    if (site.stagger != Int3{}) return 1.0 + site.element + site.position.y;
    return noise(site);
  };
  fill(mesh, fields, profile);
  EXPECT_FALSE(mesh.rebalance());

  cost_at_bottom = 50;
  std::vector<double> costs;
  for (const Location& block : tree.leaves()) costs.push_back(hooks.manual_cost(block, {}));
  EXPECT_EQ(mesh.rebalance(), ranks::count() > 1);
  EXPECT_EQ(mesh.distribution(), Distribution(costs, ranks::count()));
  EXPECT_FALSE(mesh.rebalance());
  EXPECT_TRUE(matches(mesh, fields, Domain::interior, profile));
  const MeshRecord after = mesh.record();
  EXPECT_EQ(after.ids, record.ids);
  EXPECT_EQ(after.coarsen_votes, record.coarsen_votes);
  EXPECT_EQ(after.idle_ids, record.idle_ids);
  EXPECT_EQ(after.blocks_gained, 12);
  EXPECT_EQ(after.blocks_lost, 3);
}

TEST(Rebalance, AutomaticCostsFollowTheMaterials) {
  MeshSpec spec = Case{"", {8, 1, 1}, {84, 1, 1}, 2, 0, "OO"}.spec();
  spec.balancer = Balancer::automatic;
  spec.balance_tolerance = 0.2;
  spec.dealloc_count = 0;
  Sandbox box(spec, sample_fields(false), Tree(spec));
  const Field sparse = box.fields.sparse_controller();
  const auto profile = [](const Site& site) {
    return site.variable.id == 0 || site.block < 20 ? noise(site) : 0;
  };
  fill(box.mesh, {sparse}, profile);
  box.mesh.update_ids(2);
  EXPECT_EQ(box.mesh.rebalance(), ranks::count() > 1);

  std::vector<double> costs(84, 1);
  std::fill_n(costs.begin(), 21, 4);
  EXPECT_EQ(box.mesh.distribution(), Distribution(costs, ranks::count()));
  EXPECT_TRUE(matches(box.mesh, {sparse}, Domain::interior, profile, 0));
}

// In a row of blocks a rank has the ranks before and after it as neighbours.
TEST(Messages, OneGoesToEachNeighbourWithoutAbsentMaterials) {
  const MeshSpec spec = Case{"", {8, 4, 1}, {2 * ranks::count(), 1, 1}, 2, 0, "OOOO"}.spec();
  const int neighbours = (ranks::rank() > 0 ? 1 : 0) + (ranks::rank() < ranks::count() - 1 ? 1 : 0);
  for (const IdSet ids : {IdSet::only(1), IdSet::first(3)}) {
    const Tree tree(spec);
    Sandbox box(spec, sample_fields(false), tree, std::vector(tree.size(), ids));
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
  Sandbox box(spec, sample_fields(true), random_tree(spec, 1));
  const std::int64_t before = ranks::sent().messages;
  box.mesh.fill_ghosts();
  const std::int64_t messages = ranks::sent().messages - before;
  EXPECT_LT(messages, ranks::count());
  EXPECT_EQ(messages > 0, ranks::count() > 1);
}

}  // namespace
}  // namespace tumult::test
