// The line at the start of a checkpoint that gives its format, age, size and checksum. It covers
// every byte and is checked before HDF5 sees the file, since a damaged file can crash that library.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace tumult {

inline constexpr int checkpoint_format = 2;
inline constexpr std::size_t header_bytes = 512;

// `body` is the checksum of all that follows the header. The root calls this.
void write_checksum_header(const std::string& path, std::uint32_t body);

// Why the file is not a whole checkpoint; empty if it is one. Throws an InputError if it cannot be
// read, or is of a later format. All ranks call it, and share the reading.
std::string find_damage(const std::string& path);

// When the file was written, in nanoseconds since 1970, if it starts with a header.
std::optional<std::int64_t> written_at(const std::string& path);

}  // namespace tumult
