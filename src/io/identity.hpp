// Which run wrote a file.
//
// A run is made in legs: the first starts from the deck, and each later one from a checkpoint. A
// leg's id is the microsecond at which it began, and the run's id is that of its first leg. Several
// legs may branch from one checkpoint, so the id of the run alone does not say what led to a state.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tumult {

// What a snapshot or checkpoint says of its origin. The ids are 0 in files of Tumult 0.1.0.
struct Stamp {
  std::int64_t run = 0, leg = 0, cycle = 0;
};

// Empty unless the file has the layout of a snapshot. It may be damaged.
std::optional<Stamp> read_stamp(const std::string& path);

// A table, script or file of columns, as a leg found it.
struct InputFile {
  std::string block, key;  // that name it
  std::string path;        // absolute
  std::string contents;    // its size and checksum, in words
};

struct Identity {
  std::int64_t run = 0, leg = 0;
  std::map<std::int64_t, std::int64_t> earlier_legs{};  // each with the cycle at which it was left
  std::uint32_t inputs = 0;  // a checksum of all that decides the result; 0 if that is not known
  std::vector<InputFile> files{};

  // All ranks call these two.
  static Identity of_new_run(std::uint32_t inputs);
  Identity continued_from(std::int64_t cycle, std::uint32_t inputs_now) const;

  // Whether a file was written on the way to the start of this leg.
  bool descends_from(const Stamp& file) const;

  // These take open HDF5 objects.
  void write_stamp(std::int64_t info) const;
  void write_descent(std::int64_t checkpoint_group) const;
  static Identity read(std::int64_t checkpoint_file);
};

}  // namespace tumult
