// Plain files. Failures throw a std::system_error that names the file and the cause.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace tumult {

class File {
 public:
  enum Mode { read, update, replace };  // the last two create a missing file

  File(std::string path, Mode mode);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  std::int64_t size() const;
  void read_at(std::int64_t offset, std::span<char> bytes) const;
  void write_at(std::int64_t offset, std::span<const char> bytes) const;
  void truncate(std::int64_t size) const;
  void sync() const;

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
