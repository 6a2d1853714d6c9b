#include "mesh/ghost_plan.hpp"

#include <algorithm>

#include "exec/host.hpp"
#include "exec/profile.hpp"

namespace tumult {
namespace {

// Removes `hole` from a set of disjoint boxes, and calls taken(box) for each piece removed.
template <class Taken>
void cut_out(std::vector<Box>& boxes, const Box& hole, const Taken& taken) {
  for (std::size_t n = boxes.size(); n-- > 0;) {
    Box rest = boxes[n];
    const Box piece = intersection(rest, hole);
    if (piece.empty()) continue;
    taken(piece);
    boxes.erase(boxes.begin() + static_cast<std::ptrdiff_t>(n));
    for (int axis = 2; axis >= 0; --axis) {
      Box below = rest, beyond = rest;
      rest.lo[axis] = below.hi[axis] = piece.lo[axis];
      rest.hi[axis] = beyond.lo[axis] = piece.hi[axis];
      if (!below.empty()) boxes.push_back(below);
      if (!beyond.empty()) boxes.push_back(beyond);
    }
  }
}

// An array to be filled: a block's own, or its coarse part, which is one level up.
struct Target {
  int id;
  Part part;
  int level;
  Vec3<std::int64_t> origin;  // in cells of that level
};

class Planner {
 public:
  Planner(const MeshSpec& spec, const Tree& tree, int first, int count, const Fields& fields)
      : spec_(spec),
        shape_(spec.shape),
        tree_(tree),
        first_(first),
        count_(count),
        elements_(elements_of(fields, fields.select([](const FieldSpec& field) {
          return field.remeshed() || field.has(flag::fill_ghost);
        }))),
        stored_fluxes_(!fields.with(flag::flux).empty()) {}

  GhostPlan run(std::span<const int> ids) {
    plan_.near.reserve(ids.size() * (shape_.dimensions == 3 ? 40 : 14));
    for (const int id : ids) plan_block(id);
    return std::move(plan_);
  }

  // This rank's blocks, and those of others that may draw on them.
  std::vector<int> targets() const {
    std::vector<int> ids;
    std::vector<Neighbour> near;
    for (int id = first_; id < first_ + count_; ++id) {
      ids.push_back(id);
      if (count_ == tree_.size()) continue;
      tree_.find_near(tree_.leaves()[id], 2 * shape_.ghosts, near);
      for (const Neighbour& other : near) {
        if (!local(other.id)) ids.push_back(other.id);
      }
    }
    std::sort(ids.begin(), ids.end());
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    return ids;
  }

 private:
  bool local(int id) const { return id >= first_ && id < first_ + count_; }

  void plan_block(int id) {
    const Location& location = tree_.leaves()[id];
    Target own{id, Part::copy0, location.level, {}},
        coarse{id, Part::coarse, location.level - 1, {}};
    for (int axis = 0; axis < 3; ++axis) {
      own.origin[axis] = std::int64_t{location.index[axis]} * shape_.cells[axis];
      coarse.origin[axis] = own.origin[axis] / 2;
    }
    tree_.find_near(location, shape_.ghosts + (spec_.top_level > 0 ? 2 : 0), near_);
    if (elements_.size() > 1 || (!elements_.empty() && elements_[0].centring != Centring::cell)) {
      std::stable_sort(near_.begin(), near_.end(), [](const Neighbour& a, const Neighbour& b) {
        return a.location.level != b.location.level ? a.location.level > b.location.level
                                                    : a.id < b.id;
      });
    }
    surroundings_ = {};
    for (const Element element : elements_) {
      const Box parents = plan_ghosts(own, element);
      if (!parents.empty()) plan_coarse(coarse, element, parents.grown(shape_.used()));
    }
    plan_fluxes(own);
    if (local(id)) plan_.surroundings.push_back(surroundings_);
  }

  // The points of the target that a leaf covers, rounded outwards.
  Box covered(const Target& target, const Location& leaf, Element element) const {
    Box box{{}, {1, 1, 1}};
    const int up = max(target.level - leaf.level, 0), down = max(leaf.level - target.level, 0);
    for (int axis = 0; axis < shape_.dimensions; ++axis) {
      const std::int64_t n = std::int64_t{shape_.cells[axis]} << up, low = leaf.index[axis] * n;
      box.lo[axis] = static_cast<int>((low >> down) - target.origin[axis]);
      box.hi[axis] = static_cast<int>(-(-(low + n) >> down) - target.origin[axis]);
    }
    box.hi = box.hi + shape_.stagger(element.centring, element.index);
    return box;
  }

  // Calls taken(leaf, box) so as to hand each point of `wanted` to the first leaf that covers it.
  template <class Taken>
  void share_out(const Target& target, Element element, const Box& wanted, const Taken& taken) {
    std::vector<Box> left;
    if (element.centring != Centring::cell) left.push_back(wanted);
    for (const Neighbour& leaf : near_) {
      if (target.part == Part::coarse && leaf.location.level > target.level + 1) continue;
      const Box box = intersection(wanted, covered(target, leaf.location, element));
      if (box.empty()) continue;
      if (element.centring == Centring::cell) taken(leaf, box);  // cells are not shared
      cut_out(left, box, [&](const Box& piece) { taken(leaf, piece); });
    }
  }

  // The leaf is on the target's level or the next finer.
  void add_move(std::vector<Move>& list, const Target& target, Element element,
                const Neighbour& leaf, const Box& box) const {
    if (!local(target.id) && !local(leaf.id)) return;
    const Int3 inside = box.lo - covered(target, leaf.location, element).lo;
    const Port to = port_at(shape_, target.id, target.part, element, box.lo);
    if (leaf.location.level == target.level) {
      const Port from = port_at(shape_, leaf.id, Part::copy0, element, inside);
      return list.push_back(copy_move(from, to, box.extent(), element.centring));
    }
    const Port from = port_at(shape_, leaf.id, Part::copy0, element, 2 * inside);
    const Int3 paired = Int3{1, 1, 1} - shape_.stagger(element.centring, element.index);
    list.push_back(restrict_move(shape_, from, to, box.extent(), paired, element.centring,
                                 spec_.radial(leaf.location).from(2 * inside.x), false));
  }

  // Returns a box around the coarse points from which ghosts are prolonged.
  Box plan_ghosts(const Target& target, Element element) {
    const Box entire = shape_.entire(element.centring, element.index);
    Box parents{entire.hi, entire.lo};
    std::vector<Box> deep;
    share_out(target, element, entire, [&](const Neighbour& leaf, const Box& box) {
      if (leaf.location == tree_.leaves()[target.id]) return;
      const int finer = leaf.location.level - target.level;
      if (finer != 0 || !local(leaf.id)) surroundings_.plain = false;
      if (finer > 1) {
        cut_out(deep, box, [](const Box& /*twice*/) {});
        deep.push_back(box);
      } else if (finer >= 0) {
        add_move(plan_.near, target, element, leaf, box);
      } else {
        const Prolong prolong{target.id - first_, box, element.centring, element.index,
                              spec_.radial(tree_.leaves()[target.id])};
        if (local(target.id)) plan_.prolongs.push_back(prolong);
        const Box source = prolong.parents();
        const Int3 stagger = shape_.stagger(element.centring, element.index);
        for (int axis = 0; axis < 3; ++axis) {
          parents.lo[axis] = min(parents.lo[axis], source.lo[axis]);
          parents.hi[axis] =
              max(parents.hi[axis], stagger[axis] == 1 ? (box.hi[axis] >> 1) + 1 : source.hi[axis]);
        }
        surroundings_.prolonged = true;
      }
    });
    for (const Neighbour& leaf : near_) {
      if (deep.empty() || leaf.location.level != target.level + 1) continue;
      const Box source = covered(target, leaf.location, element);
      // Those that touch are enough, and the rank of any other might not plan for this block.
      const Box cells = covered(target, leaf.location, {Centring::cell, 0});
      if (intersection(cells.grown(shape_.used()), shape_.interior()).empty()) continue;
      cut_out(deep, source.grown(shape_.ghosts / 2 * shape_.used()), [&](const Box& box) {
        add_move(plan_.deep[target.level], target, element, leaf, box);
      });
    }
    if (local(target.id)) plan_walls(plan_.walls, target, element, entire);
    return parents;
  }

  void plan_coarse(const Target& target, Element element, const Box& stencil) {
    const Int3 rim = shape_.used() + shape_.stagger(element.centring, element.index);
    const Box unused = shape_.coarse().interior(element.centring, element.index).grown(-1 * rim);
    share_out(target, element, stencil, [&](const Neighbour& leaf, const Box& box) {
      if (leaf.location.level < target.level) return;
      std::vector<Box> pieces{box};
      cut_out(pieces, unused, [](const Box& /*deep inside the block*/) {});
      for (const Box& piece : pieces) add_move(plan_.near, target, element, leaf, piece);
    });
    if (local(target.id)) plan_walls(plan_.coarse_walls, target, element, stencil);
  }

  // A corner beyond several walls is mapped through all of them at once, so the moves of one list
  // do not depend on each other.
  void plan_walls(std::vector<Move>& list, const Target& target, Element element,
                  const Box& wanted) const {
    const Int3 stagger = shape_.stagger(element.centring, element.index);
    Box inside = wanted;
    for (int axis = 0; axis < shape_.dimensions; ++axis) {
      if (spec_.periodic(axis)) continue;
      const std::int64_t end = (std::int64_t{spec_.cells[axis]} << target.level) + stagger[axis];
      inside.lo[axis] = static_cast<int>(max<std::int64_t>(inside.lo[axis], -target.origin[axis]));
      inside.hi[axis] =
          static_cast<int>(min<std::int64_t>(inside.hi[axis], end - target.origin[axis]));
    }
    if (inside.size() == wanted.size()) return;
    for_each_point({{-1, -1, -1}, {2, 2, 2}}, [&](const Int3& zone) {
      Box box = inside;
      Int3 source = inside.lo, step{1, 1, 1};
      int flipped = 0;
      for (int axis = 0; axis < 3; ++axis) {
        if (zone[axis] == 0) continue;
        const bool high = zone[axis] > 0;
        box.lo[axis] = high ? inside.hi[axis] : wanted.lo[axis];
        box.hi[axis] = high ? wanted.hi[axis] : inside.lo[axis];
        const int last = high ? inside.hi[axis] - 1 : inside.lo[axis];
        const bool mirrors = spec_.boundaries[2 * axis + (high ? 1 : 0)] == "reflecting";
        source[axis] = mirrors ? 2 * last + zone[axis] * (1 - stagger[axis]) - box.lo[axis] : last;
        step[axis] = mirrors ? -1 : 0;
        if (mirrors) flipped |= 1 << axis;
        if (axis == 0 && !high && spec_.has_axis())
          flipped |= spec_.radial_power == 1 ? 4 : 6;  // angles
      }
      if (zone == Int3{} || box.empty()) return;
      Move move = copy_move(port_at(shape_, target.id, target.part, element, source),
                            port_at(shape_, target.id, target.part, element, box.lo), box.extent(),
                            element.centring);
      move.from.strides = step * move.from.strides;
      if (element_count(element.centring) == 3) flipped = (flipped >> element.index & 1) * 0xff;
      move.flipped = static_cast<std::uint8_t>(flipped);
      list.push_back(move);
    });
  }

  void plan_fluxes(const Target& target) {
    for (const Neighbour& leaf : near_) {
      const int finer = leaf.location.level - target.level;
      if (finer != 1 && finer != -1) continue;
      const Box cells = covered(target, leaf.location, {Centring::cell, 0});
      for (int axis = 0; axis < shape_.dimensions; ++axis) {
        const bool high = cells.lo[axis] == shape_.cells[axis];
        Box faces = intersection(cells, shape_.interior());
        faces.lo[axis] = high ? shape_.cells[axis] : 0;
        faces.hi[axis] = faces.lo[axis] + 1;
        if (faces.empty() || !(high || cells.hi[axis] == 0)) continue;
        const int side = 2 * axis + (high ? 1 : 0);
        (finer > 0 ? surroundings_.finer_sides : surroundings_.coarser_sides) |= 1 << side;
        if (finer > 0 && (local(target.id) || local(leaf.id)))
          add_flux_moves(target.id, leaf.id, side, faces);
      }
    }
  }

  void add_flux_moves(int coarse, int fine, int side, const Box& faces) {
    const int axis = side / 2;
    const Int3 across = Int3{1, 1, 1} - unit(axis), strides = shape_.side_strides(axis);
    const Radial radial = spec_.radial(tree_.leaves()[fine]);
    plan_.side_fluxes.push_back(
        restrict_move(shape_, {fine, shape_.side_offset(side ^ 1, {}), strides, Part::sides},
                      {coarse, shape_.side_offset(side, faces.lo), strides, Part::sides},
                      faces.extent(), across, Centring::cell, radial));
    if (!stored_fluxes_) return;
    const Element normal{Centring::face, axis};
    const Int3 fine_first = (side % 2 == 0 ? shape_.cells[axis] : 0) * unit(axis);
    plan_.stored_fluxes.push_back(
        restrict_move(shape_, port_at(shape_, fine, Part::copy0, normal, fine_first),
                      port_at(shape_, coarse, Part::copy0, normal, faces.lo), faces.extent(),
                      across, Centring::face, radial));
  }

  const MeshSpec& spec_;
  Shape shape_;
  const Tree& tree_;
  int first_, count_;
  std::vector<Element> elements_;
  bool stored_fluxes_;
  GhostPlan plan_;
  std::vector<Neighbour> near_;  // of the block in hand
  Surroundings surroundings_;    // likewise
};

template <class T>
void append(std::vector<T>& list, const std::vector<T>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

GhostPlan joined(std::vector<GhostPlan> parts) {
  std::size_t near = 0;
  for (const GhostPlan& part : parts) near += part.near.size();
  GhostPlan plan = std::move(parts.front());
  plan.near.reserve(near);
  for (const GhostPlan& part : std::span(parts).subspan(1)) {
    for (const auto list : {&GhostPlan::near, &GhostPlan::coarse_walls, &GhostPlan::walls,
                            &GhostPlan::stored_fluxes, &GhostPlan::side_fluxes})
      append(plan.*list, part.*list);
    append(plan.prolongs, part.prolongs);
    append(plan.surroundings, part.surroundings);
    for (const auto& [level, moves] : part.deep) append(plan.deep[level], moves);
  }
  return plan;
}

}  // namespace

GhostPlan plan_ghosts(const MeshSpec& spec, const Tree& tree, const Distribution& distribution,
                      int rank, const Fields& fields) {
  const profile::Region timed(profile::Region::kernel, "(planning ghosts)");
  const Planner planner(spec, tree, distribution.first(rank), distribution.count(rank), fields);
  const std::vector<int> ids = planner.targets();
  return joined(host::in_stretches(static_cast<int>(ids.size()), [&](int first, int end) {
    return Planner(planner).run(std::span(ids).subspan(first, end - first));
  }));
}

}  // namespace tumult
