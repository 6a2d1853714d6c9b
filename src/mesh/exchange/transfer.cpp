#include "mesh/exchange/transfer.hpp"

namespace tumult {

void Transfer::update(const Neighbourhood& around, const MeshChange& change,
                      std::span<const Move> moves) {
  if (ranks::count() == 1) return local_.update(change, moves, around.order());
  change.carry(from_halo_);
  for (const int b : change.touched) from_halo_[b].clear();
  std::vector<Move> local;
  local.reserve(moves.size());
  for (const Move& move : moves) {
    if (move.from.block < around.blocks()) {
      local.push_back(move);
    } else {
      from_halo_[move.to.block].push_back({around.location(move.from.block), move});
    }
  }
  local_.update(change, local, around.order());

  std::vector<Request<Move>> incoming;
  for (const int b : around.border()) {
    for (const auto& [source, move] : from_halo_[b])
      incoming.push_back({around.distribution().owner(source), around.number(source), move});
  }
  outgoing_.assign(ask_owners(around, incoming));
  incoming_.assign(incoming);
  forget_ids();
}

void Transfer::assign(std::span<const Move> local, const std::vector<Request<Move>>& outgoing,
                      const std::vector<Request<Move>>& incoming) {
  local_.assign(local);
  outgoing_.assign(outgoing);
  incoming_.assign(incoming);
  forget_ids();
}

void Transfer::Direction::assign(const std::vector<Request<Move>>& requests) {
  routes.clear();
  std::vector<Move> listed;
  listed.reserve(requests.size());
  for (const auto& [rank, source, move] : requests) {
    routes.push_back({rank, source, Box{{}, move.extent}.size(), move.centring});
    listed.emplace_back(move).from.block = source;
  }
  moves.assign(listed);
}

Transfer::Envelope Transfer::envelope(const Direction& direction, const FieldList& fields,
                                      const std::vector<IdSet>& ids) const {
  Envelope envelope;
  std::vector<Parcel> parcels;
  parcels.reserve(direction.routes.size());
  for (const Route& route : direction.routes) {
    const IdSet held = ids[route.source];
    std::size_t arrays = 0;
    for (const Field field : fields.host()) {
      const FieldSpec& spec = fields_[field];
      if (spec.centring == route.centring)
        arrays += std::size_t{1} * spec.components * spec.arrays(held).size();
    }
    const std::size_t first = envelope.postings.add(route.rank, arrays * route.points);
    parcels.push_back({static_cast<std::int64_t>(first), held});
  }
  envelope.parcels.assign(parcels);
  return envelope;
}

void Transfer::start(const FieldList& fields, const Pack& pack, const std::vector<IdSet>& ids) {
  if (fields.empty()) return;
  if (!outgoing_.routes.empty() || !incoming_.routes.empty()) {
    const auto [entry, is_new] = envelopes_.try_emplace(&fields);
    Envelopes& both = entry->second;
    if (is_new) both = {envelope(outgoing_, fields, ids), envelope(incoming_, fields, ids)};
    channel_.open(both.out.postings, both.in.postings, sizeof(Real));
    pack_moves(outgoing_.moves, fields, pack, both.out.parcels, channel_.outbox<Real>());
    channel_.post();
    arriving_ = &fields;
    destination_ = pack;
  }
  apply_moves(local_, fields, pack);
}

void Transfer::finish() {
  if (arriving_ == nullptr) return;
  channel_.wait();
  unpack_moves(incoming_.moves, *arriving_, destination_, envelopes_.at(arriving_).in.parcels,
               channel_.inbox<Real>());
  arriving_ = nullptr;
}

}  // namespace tumult
