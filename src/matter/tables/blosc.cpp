#include "matter/tables/blosc.hpp"

#include <algorithm>
#include <cstring>
#include <span>
#include <stdexcept>

#include "base/hdf5.hpp"
#include "matter/tables/table.hpp"

namespace tumult {
namespace {

using Bytes = std::vector<unsigned char>;

constexpr H5Z_filter_t blosc_id = 32001;

void require(bool condition) {
  if (!condition) throw std::out_of_range("a Blosc chunk is damaged");
}

// Takes bytes from the front, and never passes the end.
struct Cursor {
  std::span<const unsigned char> rest;

  std::span<const unsigned char> take(std::size_t count) {
    require(count <= rest.size());
    return std::exchange(rest, rest.subspan(count)).first(count);
  }
  std::size_t byte() { return take(1)[0]; }
  std::size_t little_endian_32() {
    std::size_t value = 0;
    for (int shift = 0; shift < 32; shift += 8) value |= byte() << shift;
    return value;
  }
  void copy(std::size_t count, Bytes& out) {
    const std::span<const unsigned char> bytes = take(count);
    out.insert(out.end(), bytes.begin(), bytes.end());
  }
};

// BloscLZ. The top three bits of a control byte are zero before literal bytes. Otherwise they give
// the length of a repeat of earlier output, and its other bits start the distance.
void expand(Cursor in, std::size_t size, Bytes& out) {
  const std::size_t start = out.size();
  for (std::size_t control = in.byte() & 31;; control = in.byte()) {
    if (control < 32) {
      in.copy(control + 1, out);
    } else {
      std::size_t length = (control >> 5) + 2;
      for (std::size_t more = length == 9 ? 255 : 0; more == 255; length += more) more = in.byte();
      std::size_t distance = ((control & 31) << 8) + in.byte() + 1;
      if (distance == 8192) {
        distance += in.byte() << 8;
        distance += in.byte();
      }
      require(distance <= out.size() - start && out.size() - start + length <= size);
      for (; length > 0; --length) out.push_back(out[out.size() - distance]);
    }
    if (in.rest.empty()) break;
  }
  require(out.size() - start == size);
}

// A chunk is a header, the offsets of its blocks, and the blocks. Shuffling has put the first bytes
// of a block's numbers together, then the second, and so on; each such run may be a stream of its
// own.
Bytes decode(std::span<const unsigned char> chunk) {
  constexpr std::size_t shuffled = 1, stored = 2, unsplit = 16;
  Cursor in{chunk};
  in.take(2);  // the versions
  const std::size_t flags = in.byte(), width = in.byte(), size = in.little_endian_32(),
                    block_size = in.little_endian_32();
  in.take(4);  // the compressed size
  require(size <= sizeof(double) * most_table_values && width > 0 && block_size > 0);
  Bytes out;
  if ((flags & stored) != 0) in.copy(size, out);
  while (out.size() < size) {
    require((flags & ~(shuffled | unsplit)) == 0);
    Cursor source{chunk};
    source.take(in.little_endian_32());
    const std::size_t length = std::min(block_size, size - out.size()), numbers = length / width;
    const bool split =
        (flags & unsplit) == 0 && length == block_size && width <= 16 && numbers >= 128;
    Bytes block;
    for (std::size_t stream = 0; stream < (split ? width : 1); ++stream) {
      const std::size_t plain = split ? numbers : length, packed = source.little_endian_32();
      if (packed == plain) {
        source.copy(plain, block);
      } else {
        expand({source.take(packed)}, plain, block);
      }
    }
    require(block.size() == length);
    for (std::size_t n = 0; n < length; ++n) {
      const bool moved = (flags & shuffled) != 0 && n < numbers * width;
      out.push_back(block[moved ? n % width * numbers + n / width : n]);
    }
  }
  return out;
}

// HDF5 takes 0 for a failure. The filter's fourth parameter is the size of a chunk.
std::size_t filter(unsigned flags, std::size_t count, const unsigned* parameters, std::size_t size,
                   std::size_t* capacity, void** buffer) try {
  require((flags & H5Z_FLAG_REVERSE) != 0 && count >= 4);
  const Bytes plain = decode({static_cast<const unsigned char*>(*buffer), size});
  require(plain.size() == parameters[3]);
  void* result = H5allocate_memory(plain.size(), false);
  require(result != nullptr);
  std::memcpy(result, plain.data(), plain.size());
  H5free_memory(std::exchange(*buffer, result));
  return *capacity = plain.size();
} catch (const std::exception&) {
  return 0;
}

}  // namespace

void register_blosc_decoder() {
  const H5Z_class2_t decoder{H5Z_CLASS_T_VERS, blosc_id, 0, 1, "blosc", nullptr, nullptr, filter};
  if (H5Zfilter_avail(blosc_id) <= 0) h5::check(H5Zregister(&decoder));
}

}  // namespace tumult
