// Clears a folder of the files that bear a run's name but do not belong to it: those of an earlier
// run, and those written after the checkpoint that it starts from. Only the root makes these calls.
#pragma once

#include <string>
#include <vector>

#include "io/identity.hpp"
#include "package/registry.hpp"

namespace tumult {

// The first lines of a run's record, which name the run.
std::string record_heading(const std::string& build, const Identity& identity);

class EarlierFiles {
 public:
  EarlierFiles(std::string folder, std::string problem_id);

  // The folders earlier/N that hold a whole run of this name, the latest first.
  std::vector<std::string> whole_runs() const;

  // Moves what does not belong to a new earlier/N. With `overwrite`, it deletes those that are
  // plainly a run's output. `ledger` is that of the checkpoint, if any. Returns what to tell the
  // user, which is nothing if all belonged.
  std::string clear_for(const Identity& identity, const Ledger& ledger, bool overwrite);

  // After `clear_for`: copies the final snapshots and checkpoints, which a longer run would
  // replace. Returns what to tell the user.
  std::string keep_final();

  // Moves the files of one of the `whole_runs` back, once the folder has been cleared.
  void bring_back(const std::string& earlier) const;

 private:
  struct Output;

  std::vector<Output> list(const std::string& folder) const;
  std::vector<int> numbers() const;
  std::string new_home(const Output& file);

  std::string folder_, problem_id_;
  std::string home_;  // earlier/N, once it is needed
};

}  // namespace tumult
