#pragma once

#include <optional>
#include <string>

#include "base/file.hpp"

namespace tumult {

// Keeps other runs out of a folder for as long as it lives. The system holds the lock, and so frees
// it when the process is killed. All ranks construct it together.
class FolderLock {
 public:
  // Creates the folder. Throws an InputError if another run is using it or a rank does not see it,
  // and a RunError if it cannot be written to.
  explicit FolderLock(const std::string& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

  // False on the root if the file system has no locks.
  bool is_enforced() const { return enforced_; }

 private:
  std::string take(const std::string& folder);
  void release();

  std::string path_;
  std::optional<File> file_;  // on the root
  bool enforced_ = true;
};

}  // namespace tumult
