#include "io/folder_lock.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <random>
#include <system_error>

#include "base/errors.hpp"
#include "mesh/ranks/ranks.hpp"

namespace tumult {
namespace {

// The lock is on a byte beyond the text, since some file systems keep readers out of locked bytes.
constexpr std::int64_t locked_byte = 1 << 20;

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string first_line(const std::string& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

}  // namespace

// The other ranks must find in their own folder what the root has just written in its.
FolderLock::FolderLock(const std::string& folder)
    : path_(std::filesystem::path(folder) / ".tumult.lock") {
  try {
    std::string token;
    ranks::together([&] {
      if (ranks::is_root()) token = take(folder);
    });
    token = ranks::first_text(token);
    ranks::together([&] {
      if (ranks::is_root() || first_line(path_) == token) return;
      throw InputError(fmt::format(
          "the ranks do not share one output folder: on {}, rank {} has {}, which is not rank 0's. "
          "Give them all one folder on a shared file system. For a run on each rank, a script "
          "passes communicator=\"self\" to tumult.run",
          host_name(), ranks::rank(), std::filesystem::absolute(folder).string()));
    });
  } catch (...) {
    release();
    throw;
  }
}

FolderLock::~FolderLock() { release(); }

// Returns the line that it leaves in the file. A run that is ending removes the file before it lets
// go, so a lock on a file that has lost its name is worth nothing.
std::string FolderLock::take(const std::string& folder) try {
  std::filesystem::create_directories(folder);
  do {
    const File::Lock lock = file_.emplace(path_, File::update).try_lock(locked_byte, 1);
    enforced_ = lock == File::Lock::taken;
    if (lock != File::Lock::busy) continue;
    file_.reset();
    const std::string owner = first_line(path_);
    throw InputError(fmt::format(
        "another run is writing to the folder {}{}; wait for it, or choose another folder with -d",
        folder, owner.empty() ? "" : " (" + owner.substr(0, owner.find(';')) + ")"));
  } while (enforced_ && !file_->has_its_name());
  std::string token =
      fmt::format("process {} on {}; {}", getpid(), host_name(), std::random_device()());
  file_->truncate(0);
  file_->write_at(0, token + "\n");
  if (ranks::count() > 1) file_->sync();
  return token;
} catch (const std::system_error& error) {
  throw RunError(fmt::format("cannot write to the folder {}: {}", folder, error.code().message()));
}

void FolderLock::release() {
  if (file_ && file_->has_its_name()) unlink(path_.c_str());
  file_.reset();
}

}  // namespace tumult
