// An HDF5 file whose datasets have a row for each block or an entry for each particle, written by
// all ranks together.
//
// The root lays the datasets out with serial HDF5, and each rank then writes its own rows at the
// offsets that result. Compressed rows have no offsets known in advance, so they are gathered in a
// plain file in the same way, from which the root alone compresses them.
#pragma once

#include <functional>
#include <optional>

#include "base/file.hpp"
#include "base/hdf5.hpp"
#include "mesh/block_data.hpp"

namespace tumult {

struct BlockDataset {
  std::string name;  // a path from the root
  hid_t type;
  h5::Extents row;
  std::function<void(BlockRange, std::vector<char>&)> fill;  // with the rows of this rank's blocks
  std::optional<Field> field{};                              // that must be active for that

  std::size_t row_bytes() const;
};

// A list, or one for each component, of which every rank has a stretch.
struct ListDataset {
  std::string name;
  hid_t type;
  int components;
  hsize_t first, total;            // this rank's first entry, and the length of the list
  std::span<const std::byte> own;  // by component, then entry
};

template <class T>
void append_bytes(std::vector<char>& bytes, T value) {
  const char* first = reinterpret_cast<const char*>(&value);
  bytes.insert(bytes.end(), first, first + sizeof value);
}

struct BlockFile {
  std::vector<BlockDataset> datasets;
  int compression = 0;                  // of the fields
  std::function<void(hid_t)> describe;  // adds attributes, on the root
  bool checksum_header = false;
  std::vector<ListDataset> lists{};

  // Throws a RunError, and leaves any earlier file of that name as it was.
  void write(Mesh& mesh, const std::string& path) const;
};

}  // namespace tumult
