// Carries out moves between blocks wherever they live: straight from block to block on one rank,
// and in one message to each other rank.
#pragma once

#include <map>
#include <vector>

#include "mesh/exchange/channel.hpp"
#include "mesh/exchange/move_list.hpp"

namespace tumult {

class Transfer {
 public:
  explicit Transfer(const Fields& fields) : fields_(fields) {}

  // Takes the new moves into the touched blocks, from this rank's or its halo's. Neighbours call it
  // together.
  void update(const Neighbourhood& around, const MeshChange& change, std::span<const Move> moves);

  // Takes moves that both their ranks have worked out. A request's block is its source.
  void assign(std::span<const Move> local, const std::vector<Request<Move>>& outgoing,
              const std::vector<Request<Move>>& incoming);

  // Call when a source has gained or lost an id.
  void forget_ids() { envelopes_.clear(); }

  bool empty() const {
    return local_.empty() && outgoing_.routes.empty() && incoming_.routes.empty();
  }

  // `ids` is what each source holds: the rest is not sent. The list of fields must outlive this
  // object, which remembers how its messages are laid out.
  void start(const FieldList& fields, const Pack& pack, const std::vector<IdSet>& ids);
  void finish();

  void run(const FieldList& fields, const Pack& pack, const std::vector<IdSet>& ids) {
    start(fields, pack, ids);
    finish();
  }

 private:
  struct Route {
    int rank, source, points;
    Centring centring;
  };
  struct Direction {
    MoveList moves;
    std::vector<Route> routes;

    void assign(const std::vector<Request<Move>>& requests);
  };
  struct Envelope {
    Array<Parcel> parcels;
    Postings postings;
  };
  struct Envelopes {
    Envelope out, in;
  };
  struct FromHalo {
    Location source;
    Move move;
  };

  Envelope envelope(const Direction& direction, const FieldList& fields,
                    const std::vector<IdSet>& ids) const;

  const Fields& fields_;
  MoveList local_;
  std::vector<std::vector<FromHalo>> from_halo_;  // by block
  Direction outgoing_, incoming_;
  std::map<const FieldList*, Envelopes> envelopes_;
  Channel channel_;
  const FieldList* arriving_ = nullptr;
  Pack destination_{};
};

}  // namespace tumult
