#include "mesh/mesh.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"

namespace tumult {
namespace {

// The bytes that a rank's blocks may take, given what they have. A tenth of what is free is left
// for plans, messages and files.
double memory_allowed(const MeshSpec& spec, double held) {
  return min(spec.memory_limit,
             held + 0.9 * static_cast<double>(backend::free_bytes(ranks::sharing_memory())));
}

std::string too_large(double needed, double allowed) {
  return fmt::format(
      "the mesh needs {:.3g} GB on rank {}, but {:.3g} GB are available; use more ranks or fewer "
      "cells",
      1e-9 * needed, ranks::rank(), 1e-9 * allowed);
}

// A tree with one block, for a mesh that has not been arranged.
Tree placeholder_tree(MeshSpec spec) {
  spec.cells = spec.shape.cells;
  return Tree(spec);
}

}  // namespace

Tree initial_tree(const MeshSpec& spec, const Fields& fields, bool check_memory) {
  double blocks = Box{{}, spec.root_blocks()}.size();
  for (const StaticRegion& region : spec.static_regions) {
    const Int3 n = blocks_covering(spec, region).extent();
    blocks = max(blocks, 1.0 * n.x * n.y * n.z);
  }
  ranks::together([&] {
    if (blocks > most_blocks) {
      throw InputError(fmt::format("a mesh has at most {:g} blocks; its static regions need {:.3g}",
                                   most_blocks, blocks));
    }
    const double needed = std::floor(blocks / ranks::count()) *
                          Storage::block_bytes(fields, spec.shape, IdSet::only(0));
    const double allowed = memory_allowed(spec, 0);
    if (check_memory && needed > allowed) throw InputError(too_large(needed, allowed));
  });
  Tree tree(spec);
  for (const StaticRegion& region : spec.static_regions)
    tree.refine_box(region.level, blocks_covering(spec, region));
  return tree;
}

Mesh::Mesh(MeshSpec spec, const Fields& fields, const MeshHooks& hooks)
    : spec_(std::move(spec)),
      fields_(fields),
      hooks_(hooks),
      ghost_fields_(fields.select(
          [](const FieldSpec& field) { return field.remeshed() && field.has(flag::fill_ghost); })),
      remeshed_fields_(fields.select(&FieldSpec::remeshed)),
      tree_(placeholder_tree(spec_)),
      distribution_({}, ranks::count()),
      ghosts_(spec_, fields, hooks) {}

void Mesh::arrange(Tree tree, MeshRecord record) {
  record.ids.resize(tree.size());
  record.coarsen_votes.resize(tree.size());
  record.idle_ids.resize(std::size_t{1} * tree.size() * fields_.sparse_ids());
  for (int id = 0; id < tree.size(); ++id)
    record.ids[id] = completed(record.ids[id], tree.leaves()[id]);
  if (!spec_.sparse) record.ids.assign(tree.size(), IdSet::first(fields_.sparse_ids()));
  Distribution distribution(costs(tree, record.ids), ranks::count());
  GhostPlan plan = plan_ghosts(spec_, tree, distribution, ranks::rank(), fields_);
  storage_ = std::make_unique<Storage>(fields_, shape(), pool_, distribution.count(ranks::rank()));
  install(std::move(tree), std::move(distribution), std::move(record), std::move(plan));
  check_memory(storage_->demand(needs(ids_)));
  storage_->provide(needs(ids_));
}

MeshRecord Mesh::record() const {
  return {ids_, ranks::gather(coarsen_votes_), ranks::gather(idle_ids_), blocks_gained_,
          blocks_lost_};
}

void Mesh::install(Tree tree, Distribution distribution, MeshRecord record, GhostPlan plan) {
  tree_ = std::move(tree);
  distribution_ = std::move(distribution);
  ids_ = std::move(record.ids);
  const std::ptrdiff_t first = first_id(), end = first + blocks(), per_block = fields_.sparse_ids();
  coarsen_votes_.assign(record.coarsen_votes.begin() + first, record.coarsen_votes.begin() + end);
  idle_ids_.assign(record.idle_ids.begin() + first * per_block,
                   record.idle_ids.begin() + end * per_block);
  blocks_gained_ = record.blocks_gained;
  blocks_lost_ = record.blocks_lost;

  std::vector<BlockInfo> info;
  std::array<std::vector<int>, 3> fine_sides;
  for (int b = 0; b < blocks(); ++b) {
    const Geometry geometry = spec_.geometry(location(b));
    const auto inverse = [&](int axis) {
      return static_cast<Real>(shape().used()[axis] / geometry.width[axis]);
    };
    info.push_back(
        {geometry, {inverse(0), inverse(1), inverse(2)}, plan.surroundings[b], location(b).level});
    for (const int side : IdSet{plan.surroundings[b].coarser_sides})
      fine_sides[side / 2].push_back(2 * b + side % 2);
  }
  info_.assign(std::move(info));
  for (int axis = 0; axis < 3; ++axis) fine_sides_[axis].assign(std::move(fine_sides[axis]));
  ghosts_.set_plan(std::move(plan), tree_, distribution_);
  ++generation_;
  asleep_.assign(blocks(), 0);
  make_partitions();
  reach_.assign({});
  touch();
}

IdSet Mesh::completed(IdSet ids, const Location& location) const {
  for (int side = 0; side < 2 * shape().dimensions; ++side) {
    if (!hooks_.inflow_ids[side].empty() && spec_.on_side(location, side))
      ids = ids | hooks_.inflow_ids[side];
  }
  return fields_.whole_groups(ids);
}

void Mesh::set_asleep(std::vector<std::uint8_t> asleep) {
  if (asleep == asleep_) return;
  asleep_ = std::move(asleep);
  make_partitions();
}

void Mesh::make_partitions() {
  const int size =
      spec_.pack_size > 0 ? spec_.pack_size : max(1, (blocks() - 1) / spec_.packs_per_rank + 1);
  std::size_t count = 0;
  for (std::int64_t first = 0; first < blocks(); first += size) {
    for (const bool early : {true, false}) {
      std::vector<int> all, several, awake, asleep;
      std::array<std::vector<int>, block_kinds> by_kind;
      for (int b = static_cast<int>(first); b < min<std::int64_t>(first + size, blocks()); ++b) {
        if (early != (ranks::count() > 1 && info_.host()[b].surroundings.plain)) continue;
        all.push_back(b);
        if (ids(b).size() > 1) several.push_back(b);
        (asleep_[b] != 0 ? asleep : awake).push_back(b);
        if (asleep_[b] == 0) by_kind[hooks_.kind_of ? hooks_.kind_of(ids(b)) : 0].push_back(b);
      }
      if (all.empty()) continue;
      if (count == partitions_.size()) partitions_.emplace_back();
      Partition& partition = partitions_[count++];
      partition.all.assign(std::move(all));
      partition.several.assign(std::move(several));
      partition.awake.assign(std::move(awake));
      partition.asleep.assign(std::move(asleep));
      for (int kind = 0; kind < block_kinds; ++kind)
        partition.by_kind[kind].assign(std::move(by_kind[kind]));
      partition.early = early;
    }
  }
  partitions_.resize(count);
}

std::vector<BlockNeeds> Mesh::needs(const std::vector<IdSet>& ids) const {
  std::vector<BlockNeeds> needs;
  needs.reserve(blocks());
  for (int b = 0; b < blocks(); ++b)
    needs.push_back(needs_of(ids[first_id() + b], info_.host()[b].surroundings));
  return needs;
}

void Mesh::check_memory(const Pool::Demand& demand, int more_blocks) const {
  ranks::together([&] {
    const double work = fields_.work_bytes(shape());
    const double held = static_cast<double>(pool_.bytes()) + work * blocks(),
                 more = static_cast<double>(pool_.shortfall_bytes(demand)) +
                        work * max(more_blocks, 0);
    if (more == 0) return;
    const double allowed = memory_allowed(spec_, held);
    if (held + more > allowed) throw RunError(too_large(held + more, allowed));
  });
}

std::vector<double> Mesh::costs(const Tree& tree, const std::vector<IdSet>& ids) const {
  std::vector<double> costs(tree.size(), 1.0);
  for (int id = 0; id < tree.size(); ++id) {
    if (spec_.balancer == Balancer::manual && hooks_.manual_cost) {
      costs[id] = hooks_.manual_cost(tree.leaves()[id], ids[id]);
    } else if (spec_.balancer == Balancer::automatic && ids[id].size() > 1) {
      costs[id] += ids[id].size();  // roughly as measured: see docs/performance.md
    }
  }
  return costs;
}

IndexSpace Mesh::space(const BlockList& blocks, Domain domain, int halo, Element element) const {
  const int width = halo + (domain == Domain::entire ? shape().ghosts : 0);
  return {blocks.size(), blocks.device(),
          shape().interior(element.centring, element.index).grown(width * shape().used()),
          shape().layout(element.centring).strides};
}

void Mesh::set_current(Part copy) {
  if (copy != current_) touch();
  current_ = copy;
}

void Mesh::activate(Field field) {
  if (!active(field)) {
    storage_->set_active(field, true);
    const Pool::Demand demand = storage_->demand(needs(ids_));
    storage_->set_active(field, false);
    check_memory(demand);
    storage_->set_active(field, true);
    storage_->provide(needs(ids_));
  }
  if (!fields_[field].derive) return;
  fill_ghosts();
  fields_[field].derive(*this, field);
}

void Mesh::deactivate(Field field) {
  storage_->set_active(field, false);
  storage_->provide(needs(ids_));
}

void Mesh::fill_ghosts() {
  if (!ghosts_filled_) fill_ghosts(ghost_fields_, current_);
  ghosts_filled_ = true;
}

void Mesh::fill_ghosts(const FieldList& fields, Part copy) {
  ghosts_.start(fields, pack(copy), ids_, false);
  ghosts_.finish(fields, pack(copy), ids_);
}

void Mesh::fill_ghosts_while(Part copy, const std::function<void()>& meanwhile) {
  if (copy == current_ && ghosts_filled_) return meanwhile();
  Pack staged = pack(copy);
  staged.in_stage = true;
  ghosts_.start(ghost_fields_, staged, ids_, ranks::count() > 1);
  meanwhile();
  ghosts_.finish(ghost_fields_, staged, ids_);
  const auto is_whole = [&](Field field) { return fields_[field].unread_by_stages == 0; };
  if (copy == current_) ghosts_filled_ = std::ranges::all_of(ghost_fields_.host(), is_whole);
}

}  // namespace tumult
