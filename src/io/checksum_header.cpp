#include "io/checksum_header.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <chrono>
#include <sstream>
#include <system_error>

#include "base/errors.hpp"
#include "base/file.hpp"
#include "mesh/ranks/ranks.hpp"

namespace tumult {
namespace {

constexpr std::int64_t body_start = header_bytes;
const std::string title = "Tumult-checkpoint";

struct Header {
  int format = 0;
  std::int64_t time = 0, size = 0;
  std::uint32_t checksum = 0;  // of all that follows the header

  // The line ends with a checksum of itself.
  std::string text() const {
    std::string line = fmt::format("{} {} {} {} {}", title, format, time, size, checksum);
    line += fmt::format(" {}\n", tumult::checksum(line));
    line.resize(header_bytes);
    return line;
  }
};

// The start of a file, and what it says.
struct Start {
  std::string text;
  std::int64_t file_size = 0;
  Header header;
};

Start read_start(const std::string& path) try {
  const File file(path, File::read);
  Start start{.file_size = file.size()};
  start.text.resize(std::min(start.file_size, body_start));
  file.read_at(0, start.text);
  std::string word;
  std::istringstream(start.text) >> word >> start.header.format >> start.header.time >>
      start.header.size >> start.header.checksum;
  return start;
} catch (const std::system_error& error) {
  throw InputError(error.what());
}

std::uint32_t checksum_of_body(const std::string& path, std::int64_t size) {
  const auto boundary = [&](int rank) {
    return rank == ranks::count() ? size : body_start + (size - body_start) / ranks::count() * rank;
  };
  const auto length = [&](int rank) { return boundary(rank + 1) - boundary(rank); };
  std::vector<std::uint32_t> sums;
  ranks::together([&] {
    sums = {File(path, File::read).checksum(boundary(ranks::rank()), length(ranks::rank()))};
  });
  sums = ranks::gather(sums);
  uLong total = 0;
  for (int rank = 0; rank < ranks::count(); ++rank)
    total = crc32_combine(total, sums[rank], length(rank));
  return total;
}

}  // namespace

void write_checksum_header(const std::string& path, std::uint32_t body) {
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  const File file(path, File::fill);
  file.write_at(0, Header{checkpoint_format, now.count(), file.size(), body}.text());
}

std::string find_damage(const std::string& path) {
  Start start;
  ranks::together([&] { start = read_start(path); });
  const Header& header = start.header;
  if (start.file_size < body_start && title.starts_with(start.text.substr(0, title.size()))) {
    return fmt::format("it is truncated, to {} bytes", start.file_size);
  }
  if (!start.text.starts_with(title))
    return "it is not a Tumult checkpoint, or its start has been altered";
  if (start.text != header.text()) return "it has been altered: its first line fails its checksum";
  if (header.format > checkpoint_format) {
    throw InputError(fmt::format("{} has checkpoint format {}; this Tumult reads up to format {}",
                                 path, header.format, checkpoint_format));
  }
  if (start.file_size != header.size) {
    return fmt::format("it {}: it has {} bytes and was written with {}",
                       start.file_size < header.size ? "is truncated" : "has been altered",
                       start.file_size, header.size);
  }
  return checksum_of_body(path, header.size) == header.checksum
             ? ""
             : "it has been altered: it fails its checksum";
}

std::optional<std::int64_t> written_at(const std::string& path) {
  const Start start = read_start(path);
  return start.text == start.header.text() ? std::optional(start.header.time) : std::nullopt;
}

}  // namespace tumult
