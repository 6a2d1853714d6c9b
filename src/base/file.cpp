#include "base/file.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <vector>

namespace tumult {
namespace {

int flags_for(File::Mode mode) {
  if (mode == File::read) return O_RDONLY;
  return O_RDWR | O_CREAT | (mode == File::replace ? O_TRUNC : 0);
}

}  // namespace

File::File(std::string path, Mode mode)
    : path_(std::move(path)),
      mode_(mode),
      descriptor_(open(path_.c_str(), flags_for(mode) | O_CLOEXEC, 0666)) {
  check(descriptor_ >= 0);
}

File::~File() { close(descriptor_); }

void File::check(bool succeeded) const {
  if (succeeded) return;
  const std::error_code cause(errno, std::generic_category());
  throw std::system_error(cause, (mode_ == read ? "cannot read " : "cannot write ") + path_);
}

std::int64_t File::size() const {
  const off_t end = lseek(descriptor_, 0, SEEK_END);
  check(end >= 0);
  return end;
}

void File::read_at(std::int64_t offset, std::span<char> bytes) const {
  while (!bytes.empty()) {
    errno = ENODATA;  // if the file ends early
    const ssize_t done = pread(descriptor_, bytes.data(), bytes.size(), offset);
    check(done > 0);
    bytes = bytes.subspan(done);
    offset += done;
  }
}

void File::write_at(std::int64_t offset, std::span<const char> bytes) const {
  while (!bytes.empty()) {
    const ssize_t done = pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    check(done > 0);
    bytes = bytes.subspan(done);
    offset += done;
  }
}

void File::truncate(std::int64_t size) const { check(ftruncate(descriptor_, size) == 0); }
void File::sync() const { check(fsync(descriptor_) == 0); }

std::uint32_t File::checksum(std::int64_t offset, std::int64_t size) const {
  std::vector<char> piece;
  uLong sum = 0;
  for (const std::int64_t end = offset + size; offset < end; offset += std::ssize(piece)) {
    piece.resize(std::min<std::int64_t>(end - offset, 1 << 20));
    read_at(offset, piece);
    sum = crc32_z(sum, reinterpret_cast<const Bytef*>(piece.data()), piece.size());
  }
  return sum;
}

Draft::~Draft() { unlink(path().c_str()); }

void Draft::publish() const {
  File(path(), File::update).sync();
  std::filesystem::rename(path(), final_path_);
  File(std::filesystem::absolute(final_path_).parent_path(), File::read).sync();
}

}  // namespace tumult
