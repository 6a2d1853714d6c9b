// Results that kernels leave on the device. However many packages want some, the host waits for the
// device once, and for the other ranks once.
#pragma once

#include <functional>
#include <vector>

#include "exec/array.hpp"
#include "mesh/ranks/reduction.hpp"

namespace tumult {

class Readback {
 public:
  // Both arrays must stay as they are until `complete`, which fills the second from the first.
  template <class T>
  void read(const Array<T>& from, std::vector<T>& into) {
    static_assert(alignof(T) == sizeof(std::int64_t));
    into.resize(from.size());
    pieces_.push_back({from.data(), into.data(), from.bytes(from.size())});
  }

  // After the read, `add` is called to name what the ranks combine. All ranks make the same calls.
  void combine(std::function<void(ranks::Reduction&)> add) { adders_.push_back(std::move(add)); }

  void complete();

 private:
  struct Piece {
    const void* from;
    void* into;
    std::size_t bytes;
  };

  void fetch(const std::vector<Piece>& pieces);

  std::vector<Piece> pieces_;
  std::vector<std::function<void(ranks::Reduction&)>> adders_;
};

}  // namespace tumult
