#include "mesh/transfer.hpp"

#include <algorithm>

namespace tumult {

void Transfer::plan(std::vector<Move> moves, const Distribution& from, const Distribution& to) {
  if (ranks::count() == 1) return local_.assign(moves);
  const int rank = ranks::rank();
  std::vector<std::pair<Link, Move>> outgoing, incoming;
  std::size_t local = 0;
  for (Move move : moves) {
    const int sender = from.owner(move.from.block), receiver = to.owner(move.to.block);
    const Link link{sender == rank ? receiver : sender, move.from.block,
                    Box{{}, move.extent}.size(), move.centring};
    move.from.block -= from.first(sender);
    move.to.block -= to.first(receiver);
    if (sender == rank && receiver == rank) {
      moves[local++] = move;
    } else if (sender == rank || receiver == rank) {
      (sender == rank ? outgoing : incoming).emplace_back(link, move);
    }
  }
  moves.resize(local);
  local_.assign(moves);
  outgoing_.assign(outgoing);
  incoming_.assign(incoming);
  forget_ids();
}

void Transfer::Direction::assign(std::vector<std::pair<Link, Move>>& linked) {
  std::stable_sort(linked.begin(), linked.end(),
                   [](const auto& a, const auto& b) { return a.first.rank < b.first.rank; });
  links.clear();
  std::vector<Move> sorted;
  for (const auto& [link, move] : linked) {
    links.push_back(link);
    sorted.push_back(move);
  }
  moves.assign(sorted);
}

void Transfer::forget_ids() {
  for (Direction* direction : {&outgoing_, &incoming_}) {
    for (auto& [fields, envelope] : direction->envelopes) envelope.current = false;
  }
}

const Transfer::Envelope& Transfer::envelope(Direction& direction, const FieldList& fields,
                                             const std::vector<IdSet>& ids) const {
  Envelope& envelope = direction.envelopes[&fields];
  if (envelope.current) return envelope;
  std::vector<Parcel> parcels;
  envelope.messages.clear();
  envelope.size = 0;
  for (const Link& link : direction.links) {
    if (envelope.messages.empty() || envelope.messages.back().rank != link.rank) {
      envelope.messages.push_back({link.rank, envelope.size, 0});
    }
    std::int64_t size = 0;
    for (const Field field : fields.host()) {
      const FieldSpec& spec = fields_[field];
      if (spec.centring == link.centring)
        size += std::int64_t{link.points} * spec.components * spec.arrays(ids[link.source]).size();
    }
    parcels.push_back({envelope.size, ids[link.source]});
    envelope.messages.back().size += size;
    envelope.size += size;
  }
  envelope.parcels.assign(parcels);
  envelope.current = true;
  return envelope;
}

std::vector<ranks::Messages::Message> Transfer::Direction::messages(const Envelope& envelope) {
  const bool direct = ranks::Messages::take_device_memory();
  buffer.resize(envelope.size);
  if (!direct) staged.resize(envelope.size);
  std::vector<ranks::Messages::Message> list;
  list.reserve(envelope.messages.size());
  for (const Stretch& message : envelope.messages) {
    list.push_back({message.rank, (direct ? buffer.data() : staged.data()) + message.first,
                    message.size * sizeof(Real)});
  }
  return list;
}

void Transfer::start(const FieldList& fields, const Pack& from, const Pack& to,
                     const std::vector<IdSet>& ids) {
  if (fields.empty()) return;
  if (!outgoing_.links.empty() || !incoming_.links.empty()) {
    const Envelope& out = envelope(outgoing_, fields, ids);
    const auto sends = outgoing_.messages(out);
    const auto receives = incoming_.messages(envelope(incoming_, fields, ids));
    outgoing_.moves.pack(fields, from, out.parcels, outgoing_.buffer.data());
    backend::fence();  // MPI is about to read what was packed
    if (!ranks::Messages::take_device_memory()) deep_copy(outgoing_.staged, outgoing_.buffer);
    in_flight_.post(receives, sends);
    arriving_ = &fields;
    destination_ = to;
  }
  local_.apply(fields, from, to);
}

void Transfer::finish() {
  if (arriving_ == nullptr) return;
  in_flight_.wait();
  if (!ranks::Messages::take_device_memory()) deep_copy(incoming_.buffer, incoming_.staged);
  incoming_.moves.unpack(*arriving_, incoming_.buffer.data(),
                         incoming_.envelopes.at(arriving_).parcels, destination_);
  arriving_ = nullptr;
}

}  // namespace tumult
