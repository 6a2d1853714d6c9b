#include "mesh/readback.hpp"

#include <cstring>

#include "exec/par_for.hpp"

namespace tumult {
namespace {

// Lays several arrays end to end.
struct Concatenate {
  static constexpr int capacity = 16;

  std::int64_t* to;
  const std::int64_t* from[capacity] = {};
  std::int64_t starts[capacity + 1] = {};

  TUMULT_INLINE void operator()(std::int64_t n) const {
    int piece = 0;
    while (n >= starts[piece + 1]) ++piece;
    to[n] = from[piece][n - starts[piece]];
  }
};

}  // namespace

void Readback::fetch(const std::vector<Piece>& pieces) {
  std::size_t bytes = 0;
  for (const Piece& piece : pieces) bytes += piece.bytes;
  if (bytes == 0) return;
  const Array<std::int64_t> joined(bytes / sizeof(std::int64_t));
  Concatenate kernel{joined.data()};
  for (std::size_t n = 0; n < pieces.size();) {
    int count = 0;
    for (; count < Concatenate::capacity && n < pieces.size(); ++count, ++n) {
      kernel.from[count] = static_cast<const std::int64_t*>(pieces[n].from);
      kernel.starts[count + 1] =
          kernel.starts[count] + static_cast<std::int64_t>(pieces[n].bytes / sizeof(std::int64_t));
    }
    par_for("join results", kernel.starts[count], kernel);
    kernel.to += kernel.starts[count];
  }
  const std::vector<std::int64_t> words = joined.to_vector();
  const auto* next = reinterpret_cast<const char*>(words.data());
  for (const Piece& piece : pieces) {
    if (piece.bytes > 0) std::memcpy(piece.into, next, piece.bytes);
    next += piece.bytes;
  }
}

void Readback::complete() {
  fetch(std::exchange(pieces_, {}));
  ranks::Reduction reduction;
  const auto adders = std::exchange(adders_, {});
  for (const auto& add : adders) add(reduction);
  reduction.run();
}

}  // namespace tumult
