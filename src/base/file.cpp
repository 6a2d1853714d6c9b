#include "base/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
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
  if (mode == File::fill) return O_WRONLY;
  return O_RDWR | O_CREAT | (mode == File::replace ? O_TRUNC : 0);
}

// The lock belongs to this descriptor, not to the process: see "open file description locks" in
// fcntl(2).
int set_lock(int descriptor, short type, std::int64_t offset, std::int64_t size) {
  struct flock lock {};
  lock.l_type = type;
  lock.l_start = offset;
  lock.l_len = size;
  return fcntl(descriptor, F_OFD_SETLK, &lock);
}

bool is_unsupported(int error) { return error == EINVAL || error == ENOSYS || error == ENOTSUP; }

}  // namespace

std::uint32_t checksum(std::span<const char> bytes, std::uint32_t before) {
  if (bytes.empty()) return before;  // zlib takes a null pointer as a request for the first value
  return crc32_z(before, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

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

// Some file systems cannot sync a folder, or anything.
void File::sync() const { check(fsync(descriptor_) == 0 || is_unsupported(errno)); }

File::Lock File::try_lock(std::int64_t offset, std::int64_t size) const {
  if (set_lock(descriptor_, F_WRLCK, offset, size) == 0) return Lock::taken;
  if (errno == EAGAIN || errno == EACCES) return Lock::busy;
  check(is_unsupported(errno) || errno == ENOLCK);
  return Lock::unsupported;
}

void File::unlock(std::int64_t offset, std::int64_t size) const {
  check(set_lock(descriptor_, F_UNLCK, offset, size) == 0);
}

bool File::has_its_name() const {
  struct stat own {
  }, named{};
  return fstat(descriptor_, &own) == 0 && stat(path_.c_str(), &named) == 0 &&
         own.st_dev == named.st_dev && own.st_ino == named.st_ino;
}

std::uint32_t File::checksum(std::int64_t offset, std::int64_t size) const {
  std::vector<char> piece;
  std::uint32_t sum = 0;
  for (const std::int64_t end = offset + size; offset < end; offset += std::ssize(piece)) {
    piece.resize(std::min<std::int64_t>(end - offset, 1 << 20));
    read_at(offset, piece);
    sum = tumult::checksum(piece, sum);
  }
  return sum;
}

Draft::~Draft() { unlink(path().c_str()); }

void Draft::publish() const {
  File(path(), File::fill).sync();
  std::filesystem::rename(path(), final_path_);
  File(std::filesystem::absolute(final_path_).parent_path(), File::read).sync();
}

}  // namespace tumult
