#include "mesh/exchange/channel.hpp"

namespace tumult {

void Channel::open(const Postings& sends, const Postings& receives, std::size_t item_bytes) {
  item_bytes_ = item_bytes;
  out_.postings = &sends;
  in_.postings = &receives;
  for (End* end : {&out_, &in_}) end->buffer.resize(end->postings->size() * item_bytes);
}

std::vector<ranks::Messages::Message> Channel::messages(End& end) const {
  const bool direct = ranks::Messages::take_device_memory();
  if (!direct) end.staged.resize(end.buffer.size());
  char* data = direct ? end.buffer.data() : end.staged.data();
  std::vector<ranks::Messages::Message> list;
  list.reserve(end.postings->stretches().size());
  for (const auto& [rank, first, size] : end.postings->stretches())
    list.push_back({rank, data + first * item_bytes_, size * item_bytes_});
  return list;
}

void Channel::post() {
  if (out_.buffer.size() + in_.buffer.size() == 0) return;
  const auto sends = messages(out_), receives = messages(in_);
  backend::fence();  // MPI is about to read the outbox, and to overwrite the inbox
  if (!ranks::Messages::take_device_memory()) deep_copy(out_.staged, out_.buffer);
  in_flight_.post(receives, sends);
}

void Channel::wait() {
  if (out_.buffer.size() + in_.buffer.size() == 0) return;
  const profile::Region timed(profile::Region::kernel, "(waiting for messages)");
  in_flight_.wait();
  if (!ranks::Messages::take_device_memory()) deep_copy(in_.buffer, in_.staged);
}

}  // namespace tumult
