// A list of moves on the device, and the one kernel that carries them out.
#pragma once

#include "exec/index_space.hpp"
#include "mesh/moves.hpp"

namespace tumult {

// Where a move's values lie in a message, and for which ids of the sparse fields.
struct Parcel {
  std::int64_t offset;
  IdSet ids;
};

class MoveList {
 public:
  static constexpr int run = 4;  // points for a GPU thread

  void assign(const std::vector<Move>& moves);
  bool empty() const { return moves_.size() == 0; }

  // From block to block. An id that only the target holds is set to zero.
  void apply(const FieldList& fields, const Pack& from, const Pack& to) const;

  // The same in two halves, through a message.
  void pack(const FieldList& fields, const Pack& from, const Array<Parcel>& parcels,
            Real* message) const;
  void unpack(const FieldList& fields, Real* message, const Array<Parcel>& parcels,
              const Pack& to) const;

 private:
  Array<Move> moves_;
  BoxList<run> boxes_;
};

}  // namespace tumult
