#include "mesh/storage.hpp"

#include <utility>

#include "exec/par_for.hpp"

namespace tumult {
namespace {

bool has_part(const FieldSpec& spec, Part part) {
  if (part == Part::coarse) return spec.remeshed() || spec.has(flag::fill_ghost);
  if (part == Part::sides) return spec.has(flag::fused);
  return part == Part::copy0 || spec.staged();
}

Layout layout_of(const Shape& shape, Centring centring, Part part) {
  if (part == Part::sides) return Layout({{}, {2 * shape.dimensions * shape.side_size(), 1, 1}});
  return (part == Part::coarse ? shape.coarse() : shape).layout(centring);
}

std::size_t slot_size(const FieldSpec& spec, const Shape& shape, Part part) {
  return std::size_t{1} * spec.components * element_count(spec.centring) *
         layout_of(shape, spec.centring, part).size;
}

}  // namespace

void zero_slots(const Array<Real*>& slots, std::size_t size) {
  constexpr std::size_t piece = 8192;
  const int pieces = static_cast<int>(ceil_div(size, piece));
  const DeviceSpan<Real*> slot = slots.span();
  par_for_outer(
      "zero slots", static_cast<int>(slots.size()) * pieces, 0,
      TUMULT_LAMBDA(const Team& team, int n) {
        const std::size_t first = n % pieces * piece, left = size - first;
        Real* data = slot[n / pieces] + first;
        par_for_inner(team, static_cast<int>(left < piece ? left : piece),
                      [&](int i) { data[i] = 0; });
      });
}

Storage::Storage(const Fields& fields, const Shape& shape, Pool& pool, int blocks)
    : fields_(fields), shape_(shape), pool_(pool), blocks_(blocks) {
  for (Field field{0}; field.index != fields.size(); ++field.index) {
    active_.push_back(!fields[field].has(flag::on_demand));
    for (int n = 0; n < part_count; ++n) {
      const auto part = static_cast<Part>(n);
      if (has_part(fields[field], part))
        tables_.push_back({field, part, slot_size(fields[field], shape, part), {}, {}});
    }
  }
}

Storage::~Storage() {
  for (const Table& table : tables_) {
    for (Real* slot : table.slots) {
      if (slot != nullptr) pool_.give_back(table.slot_size, slot);
    }
  }
}

double Storage::block_bytes(const Fields& fields, const Shape& shape, IdSet ids) {
  std::size_t reals = 0;
  for (Field field{0}; field.index != fields.size(); ++field.index) {
    const FieldSpec& spec = fields[field];
    if (spec.has(flag::on_demand)) continue;
    reals += slot_size(spec, shape, Part::copy0) * (spec.staged() ? copy_count : 1) *
             spec.arrays(ids).size();
  }
  return static_cast<double>(reals * sizeof(Real)) + fields.work_bytes(shape);
}

void Storage::adopt(int b, Storage& other, int other_b) {
  for (std::size_t t = 0; t < tables_.size(); ++t) {
    std::vector<Real*>&to = tables_[t].slots, &from = other.tables_[t].slots;
    if (from.empty()) continue;
    const std::size_t ids = fields_.ids(tables_[t].field);
    to.resize(blocks_ * ids);
    for (std::size_t id = 0; id < ids; ++id)
      to[b * ids + id] = std::exchange(from[other_b * ids + id], nullptr);
  }
}

IdSet Storage::wanted(const Table& table, const BlockNeeds& needs) const {
  if (!active(table.field) || (table.part == Part::coarse && !needs.coarse) ||
      (table.part == Part::sides && !needs.sides)) {
    return {};
  }
  return fields_[table.field].arrays(needs.ids);
}

Pool::Demand Storage::demand(const std::vector<BlockNeeds>& needs, const Storage& previous,
                             const std::vector<int>& kept_from) const {
  Pool::Demand demand;
  for (std::size_t t = 0; t < tables_.size(); ++t) {
    if (!active(tables_[t].field)) continue;
    const std::vector<Real*>& held = previous.tables_[t].slots;
    const std::size_t ids = fields_.ids(tables_[t].field);
    std::size_t& count = demand[tables_[t].slot_size];
    for (int b = 0; b < blocks_; ++b) {
      const int old = kept_from.empty() ? b : kept_from[b];
      for (const int id : wanted(tables_[t], needs[b])) {
        if (old < 0 || held.empty() || held[old * ids + id] == nullptr) ++count;
      }
    }
  }
  return demand;
}

// Returns whether the table moved on the device.
bool Storage::update(Table& table, const std::vector<BlockNeeds>& needs) {
  if (!active(table.field) && table.slots.empty()) return false;
  const std::size_t ids = fields_.ids(table.field);
  table.slots.resize(blocks_ * ids);
  bool changed = table.published.size() != table.slots.size();
  std::vector<Real*> fresh;
  for (int b = 0; b < blocks_; ++b) {
    const IdSet want = wanted(table, needs[b]);
    for (std::size_t id = 0; id < ids; ++id) {
      Real*& slot = table.slots[b * ids + id];
      if (want.has(static_cast<int>(id)) == (slot != nullptr)) continue;
      changed = true;
      if (slot == nullptr) {
        fresh.push_back(slot = pool_.take(table.slot_size));
      } else {
        pool_.give_back(table.slot_size, std::exchange(slot, nullptr));
      }
    }
  }
  fresh_.assign(fresh);
  if (!fresh.empty()) zero_slots(fresh_, table.slot_size);
  Real* const* before = table.published.data();
  if (changed) table.published.assign(table.slots);
  if (!active(table.field)) table.slots.clear();
  return table.published.data() != before;
}

void Storage::provide(const std::vector<BlockNeeds>& needs) {
  pool_.reserve(demand(needs));
  bool moved = directory_.empty();
  for (Table& table : tables_) moved = update(table, needs) || moved;
  if (moved) publish_directory();
  std::vector<IdSet> ids;
  ids.reserve(needs.size());
  for (const BlockNeeds& block : needs) ids.push_back(block.ids);
  if (ids != ids_.host()) ids_.assign(std::move(ids));
}

// A field with one copy shows it as all three.
void Storage::publish_directory() {
  std::vector<FieldView> directory(std::size_t{1} * part_count * fields_.size());
  for (const Table& table : tables_) {
    const FieldSpec& spec = fields_[table.field];
    const int first = static_cast<int>(table.part);
    for (int part = first; part < (table.part == Part::copy0 ? copy_count : first + 1); ++part) {
      directory[part * fields_.size() + table.field.index] = {
          {table.published.data()},
          fields_.ids(table.field),
          spec.components,
          layout_of(shape_, spec.centring, table.part),
          spec.centring,
          spec.prolongation,
          spec.has(flag::sparse),
          spec.has(flag::vector),
          spec.has(flag::momentum),
          spec.held_by,
          spec.unread_by_stages};
    }
  }
  directory_.assign(std::move(directory));
}

}  // namespace tumult
