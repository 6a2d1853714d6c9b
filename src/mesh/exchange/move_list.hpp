// A list of moves on the device, and the one kernel that carries them out.
#pragma once

#include "mesh/exchange/job_list.hpp"
#include "mesh/exchange/moves.hpp"

namespace tumult {

inline constexpr int move_run = 4;  // so a GPU's team takes 128 points
using MoveList = JobList<Move, move_run>;

// Where a move's values lie in a message, and for which ids of the sparse fields.
struct Parcel {
  std::int64_t offset;
  IdSet ids;
};

// From block to block. An id that only the target holds is set to zero.
void apply_moves(const MoveList& moves, const FieldList& fields, const Pack& pack);

// The same in two halves, through a message.
void pack_moves(const MoveList& moves, const FieldList& fields, const Pack& pack,
                const Array<Parcel>& parcels, Real* message);
void unpack_moves(const MoveList& moves, const FieldList& fields, const Pack& pack,
                  const Array<Parcel>& parcels, Real* message);

}  // namespace tumult
