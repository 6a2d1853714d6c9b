// How data on the device reaches neighbouring ranks: one message to each, through the host where
// MPI cannot take device memory. Ghosts, fluxes, blocks and the solver's sides all travel this way.
#pragma once

#include <algorithm>
#include <vector>

#include "exec/array.hpp"
#include "mesh/topology/neighbourhood.hpp"

namespace tumult {

// The messages of one direction, which lie end to end in a buffer.
class Postings {
 public:
  struct Stretch {
    int rank;
    std::size_t first, size;
  };

  // Returns where the items start. Those for one rank must be added together.
  std::size_t add(int rank, std::size_t items) {
    if (stretches_.empty() || stretches_.back().rank != rank)
      stretches_.push_back({rank, size_, 0});
    stretches_.back().size += items;
    return std::exchange(size_, size_ + items);
  }

  const std::vector<Stretch>& stretches() const { return stretches_; }
  std::size_t size() const { return size_; }

 private:
  std::vector<Stretch> stretches_;
  std::size_t size_ = 0;
};

class Channel {
 public:
  // Makes room for these items, each of so many bytes. The lists must last until `wait`.
  void open(const Postings& sends, const Postings& receives, std::size_t item_bytes);

  template <class T>
  T* outbox() const {
    return reinterpret_cast<T*>(out_.buffer.data());
  }
  template <class T>
  T* inbox() const {
    return reinterpret_cast<T*>(in_.buffer.data());
  }

  // Once the kernels that fill the outbox have been launched.
  void post();
  void wait();

 private:
  struct End {
    const Postings* postings = nullptr;
    Array<char> buffer;
    Array<char, Space::host> staged;
  };

  std::vector<ranks::Messages::Message> messages(End& end) const;

  End out_, in_;
  std::size_t item_bytes_ = 0;
  ranks::Messages in_flight_;
};

// Something that one rank wants of a block that another owns. `rank` is the other end's.
template <class What>
struct Request {
  int rank, block;
  What what;
};

// Tells the owners of blocks in the halo what this rank wants, and returns what the others want of
// its own. Both lists end up sorted by rank, with the two ends of a message in the same order.
template <class What>
std::vector<Request<What>> ask_owners(const Neighbourhood& around,
                                      std::vector<Request<What>>& wanted) {
  struct Asked {
    Location key;
    What what;
  };
  std::ranges::stable_sort(wanted, {}, &Request<What>::rank);
  auto lists = ranks::lists_for<Asked>(around.neighbour_ranks());
  for (const Request<What>& request : wanted)
    lists.at(request.rank).push_back({around.location(request.block), request.what});
  std::vector<Request<What>> owed;
  for (const auto& [rank, list] : ranks::trade(std::move(lists), around.neighbour_ranks())) {
    for (const Asked& asked : list) owed.push_back({rank, around.number(asked.key), asked.what});
  }
  return owed;
}

}  // namespace tumult
