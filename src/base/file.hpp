// Plain files. Failures throw a std::system_error that names the file and the cause.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace tumult {

// The CRC-32 of some bytes that follow others with the checksum `before`.
std::uint32_t checksum(std::span<const char> bytes, std::uint32_t before = 0);

class File {
 public:
  // `fill` only writes, to a file that must exist. `update` and `replace` create a missing file.
  enum Mode { read, fill, update, replace };

  File(std::string path, Mode mode);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  std::int64_t size() const;
  void read_at(std::int64_t offset, std::span<char> bytes) const;
  void write_at(std::int64_t offset, std::span<const char> bytes) const;
  void truncate(std::int64_t size) const;
  void sync() const;

  // Locks on a stretch of the file, which hold between nodes too. They end when it is closed.
  enum class Lock { taken, busy, unsupported };
  Lock try_lock(std::int64_t offset, std::int64_t size) const;
  void unlock(std::int64_t offset, std::int64_t size) const;

  // Whether its path still leads to it.
  bool has_its_name() const;

  // The CRC-32 of a stretch of the file.
  std::uint32_t checksum(std::int64_t offset, std::int64_t size) const;

 private:
  void check(bool succeeded) const;

  std::string path_;
  Mode mode_;
  int descriptor_;
};

// A temporary name under which a file is written, so that its real name never shows half of it.
class Draft {
 public:
  explicit Draft(std::string final_path) : final_path_(std::move(final_path)) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();  // removes a draft that was not published

  static std::string name_for(const std::string& final_path) { return final_path + ".part"; }
  std::string path() const { return name_for(final_path_); }
  void publish() const;

 private:
  std::string final_path_;
};

}  // namespace tumult
