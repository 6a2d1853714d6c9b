// The arrays of this rank's blocks: slots from a pool, behind tables that kernels can read.
#pragma once

#include <array>
#include <vector>

#include "mesh/pool.hpp"
#include "mesh/views.hpp"

namespace tumult {

struct BlockNeeds {
  IdSet ids;
  bool coarse = false, sides = false;  // whether it has these parts
};

class Storage {
 public:
  Storage(const Fields& fields, const Shape& shape, Pool& pool, int blocks);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  // Whether an on-demand field gets memory from the next `provide`.
  bool active(Field field) const { return active_[field.index]; }
  void set_active(Field field, bool active) { active_[field.index] = active; }

  // Takes over the arrays of a block. What `other` has published to kernels stays as it is.
  void adopt(int b, Storage& other, int other_b);

  // The slots that `provide` would take. Blocks with a `kept_from` of 0 or more count as adopted
  // from that block of `previous`.
  Pool::Demand demand(const std::vector<BlockNeeds>& needs, const Storage& previous,
                      const std::vector<int>& kept_from) const;
  Pool::Demand demand(const std::vector<BlockNeeds>& needs) const {
    return demand(needs, *this, {});
  }

  // Allocates and frees so that each block has just what it needs. New arrays are zero.
  void provide(const std::vector<BlockNeeds>& needs);

  const FieldView& view(Field field, Part part) const {
    return directory_.host()[static_cast<int>(part) * fields_.size() + field.index];
  }
  Pack pack(Part copy) const { return {directory_.device(), ids_.device(), fields_.size(), copy}; }

  // What a block takes that holds these ids and is not next to another level.
  static double block_bytes(const Fields& fields, const Shape& shape, IdSet ids);

 private:
  struct Table {
    Field field;
    Part part;
    std::size_t slot_size;
    std::vector<Real*> slots;  // by block and id; empty while the field is inactive
    Array<Real*> published;
  };

  IdSet wanted(const Table& table, const BlockNeeds& needs) const;
  bool update(Table& table, const std::vector<BlockNeeds>& needs);
  void publish_directory();

  const Fields& fields_;
  Shape shape_;
  Pool& pool_;
  int blocks_;
  std::vector<bool> active_;
  std::vector<Table> tables_;
  SharedList<FieldView> directory_;
  SharedList<IdSet> ids_;
  Array<Real*> fresh_;
};

// Sets `size` Reals to zero at each of the addresses.
void zero_slots(const Array<Real*>& slots, std::size_t size);

}  // namespace tumult
