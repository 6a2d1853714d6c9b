// Carries out moves between blocks wherever they live: straight from block to block on one rank,
// and in one message to each other rank.
#pragma once

#include <map>
#include <vector>

#include "mesh/distribution.hpp"
#include "mesh/move_list.hpp"
#include "mesh/ranks.hpp"

namespace tumult {

class Transfer {
 public:
  explicit Transfer(const Fields& fields) : fields_(fields) {}

  // The moves name blocks by id. Both ranks of a move must list their common moves in one order.
  void plan(std::vector<Move> moves, const Distribution& from, const Distribution& to);

  // Call when any block of any rank has gained or lost an id.
  void forget_ids();

  bool empty() const {
    return local_.empty() && outgoing_.links.empty() && incoming_.links.empty();
  }

  // `ids` is what every source block holds, by id: the rest is not sent. The list of fields must
  // outlive this object, which remembers how its messages are laid out.
  void start(const FieldList& fields, const Pack& from, const Pack& to,
             const std::vector<IdSet>& ids);
  void finish();

  void run(const FieldList& fields, const Pack& from, const Pack& to,
           const std::vector<IdSet>& ids) {
    start(fields, from, to, ids);
    finish();
  }

 private:
  struct Link {
    int rank, source, points;
    Centring centring;
  };
  struct Stretch {
    int rank;
    std::int64_t first, size;
  };
  struct Envelope {
    bool current = false;
    Array<Parcel> parcels;
    std::vector<Stretch> messages;
    std::int64_t size = 0;
  };
  struct Direction {
    MoveList moves;
    std::vector<Link> links;
    std::map<const FieldList*, Envelope> envelopes;
    Array<Real> buffer;
    Array<Real, Space::host> staged;  // where MPI cannot take device memory

    void assign(std::vector<std::pair<Link, Move>>& linked);
    std::vector<ranks::Messages::Message> messages(const Envelope& envelope);
  };

  const Envelope& envelope(Direction& direction, const FieldList& fields,
                           const std::vector<IdSet>& ids) const;

  const Fields& fields_;
  MoveList local_;
  Direction outgoing_, incoming_;
  ranks::Messages in_flight_;
  const FieldList* arriving_ = nullptr;
  Pack destination_{};
};

}  // namespace tumult
