#include "mesh/exchange/ghosts.hpp"

#include <algorithm>

namespace tumult {

Ghosts::Ghosts(const MeshSpec& spec, const Fields& fields, const MeshHooks& hooks)
    : spec_(spec),
      fields_(fields),
      hooks_(hooks),
      flux_fields_(fields.with(flag::flux)),
      fused_fields_(fields.with(flag::fused)),
      near_(fields),
      stored_fluxes_(fields),
      side_fluxes_(fields) {
  for (int level = 0; level < deep_levels(spec); ++level) deep_.emplace_back(fields);
}

std::vector<Surroundings> Ghosts::update(const Neighbourhood& around, const MeshChange& change) {
  const GhostPlan& plan = planner_.plan(spec_, around, change.touched, fields_);
  const profile::Region timed(profile::Region::kernel, "(listing moves)");
  near_.update(around, change, plan.near);
  walls_.update(change, plan.walls, around.order());
  if (spec_.top_level > 0) {
    for (std::size_t level = 0; level < deep_.size(); ++level)
      deep_[level].update(around, change, plan.deep[level]);
    if (!flux_fields_.empty()) stored_fluxes_.update(around, change, plan.stored_fluxes);
    side_fluxes_.update(around, change, plan.side_fluxes);
    coarse_walls_.update(change, plan.coarse_walls, around.order());
    prolongs_.update(change, plan.prolongs, around.order());
  }
  for (int side = 0; side < 2 * spec_.shape.dimensions; ++side) {
    if (hook_of(side) == nullptr && (!hooks_.on_walls || spec_.periodic(side / 2))) continue;
    std::vector<int> blocks;
    for (const int b : around.order()) {
      if (spec_.on_side(around.location(b), side)) blocks.push_back(b);
    }
    hooked_[side].assign(std::move(blocks));
  }
  return plan.surroundings;
}

void Ghosts::forget_ids() {
  for (Transfer* transfer : {&near_, &stored_fluxes_, &side_fluxes_}) transfer->forget_ids();
  for (Transfer& transfer : deep_) transfer.forget_ids();
}

void Ghosts::start(const FieldList& fields, const Pack& pack, const std::vector<IdSet>& ids,
                   bool early) {
  near_.start(fields, pack, ids);
  if (early) fill_walls(fields, pack);
}

void Ghosts::finish(const FieldList& fields, const Pack& pack, const std::vector<IdSet>& ids) {
  near_.finish();
  apply_moves(coarse_walls_, fields, pack);
  prolong(prolongs_, fields, pack);
  fill_walls(fields, pack);
  if (std::ranges::all_of(deep_, &Transfer::empty)) return;
  for (std::size_t level = deep_.size(); level-- > 0;) deep_[level].run(fields, pack, ids);
  fill_walls(fields, pack);
}

void Ghosts::correct_fluxes(const Pack& pack, const std::vector<IdSet>& ids) {
  side_fluxes_.run(fused_fields_, pack, ids);
  stored_fluxes_.run(flux_fields_, pack, ids);
}

void Ghosts::prolong(const ProlongList& list, const FieldList& fields, const Pack& pack) const {
  if (list.empty()) return;
  const auto has_no_hook = [&](Field field) {
    return fields_[field].prolongation != Prolongation::own;
  };
  if (std::ranges::any_of(fields.host(), has_no_hook))
    apply_prolongs(list, spec_.shape, fields, pack);
  for (const ProlongationHook& hook : hooks_.prolongations) {
    if (std::ranges::count(fields.host(), hook.field) > 0) hook.apply(spec_.shape, list, pack);
  }
}

const BoundaryHook* Ghosts::hook_of(int side) const {
  const auto found = hooks_.boundaries.find(spec_.boundaries[side]);
  return found == hooks_.boundaries.end() ? nullptr : &found->second;
}

void Ghosts::fill_walls(const FieldList& fields, const Pack& pack) const {
  apply_moves(walls_, fields, pack);
  const Shape& shape = spec_.shape;
  for (int side = 0; side < 2 * shape.dimensions; ++side) {
    if (hooked_[side].empty()) continue;
    const IndexSpace space{hooked_[side].size(), hooked_[side].device(), shape.ghosts_beyond(side),
                           shape.layout().strides};
    if (hooks_.on_walls) hooks_.on_walls({side, space, fields, pack});
    if (const BoundaryHook* hook = hook_of(side)) (*hook)({side, space, fields, pack});
  }
}

}  // namespace tumult
