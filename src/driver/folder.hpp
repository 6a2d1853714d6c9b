// The folder that a run writes to. All ranks make these calls together.
#pragma once

#include <optional>

#include "driver/plan.hpp"
#include "io/folder_lock.hpp"

namespace tumult {

class Folder {
 public:
  // Locks a folder that exists, so that a second run is refused before it reads or sets up
  // anything.
  explicit Folder(const RunOptions& options);

  // Creates and locks it, and clears it of what does not belong to this run. Returns the path that
  // the plan's checkpoint then has.
  std::string claim(const Plan& plan);

 private:
  void lock();

  const RunOptions& options_;
  std::optional<FolderLock> lock_;
};

// For an analysis, which may be made beside the live run and so takes no lock. Creates the folder,
// and throws an InputError if one of these files is there and is not of the plan's run.
void prepare_for_analysis(const std::string& folder, const Plan& plan,
                          const std::vector<std::string>& paths);

}  // namespace tumult
