#include "driver/folder.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "base/errors.hpp"
#include "driver/console.hpp"
#include "io/earlier_files.hpp"

namespace tumult {
namespace {

namespace fs = std::filesystem;

void on_root(const std::string& folder, const std::function<void()>& work) {
  ranks::together([&] {
    try {
      if (ranks::is_root()) work();
    } catch (const fs::filesystem_error& error) {
      throw RunError(fmt::format("cannot write to the folder {}: {}: {}", folder,
                                 error.path1().string(), error.code().message()));
    }
  });
}

}  // namespace

Folder::Folder(const RunOptions& options) : options_(options) {
  std::error_code ignored;
  const bool exists = ranks::is_root() && fs::is_directory(options.directory, ignored);
  if (ranks::combined(exists ? 1 : 0, ranks::Combine::max) != 0) lock();
}

void Folder::lock() {
  if (lock_ || lock_.emplace(options_.directory).is_enforced()) return;
  warn(fmt::format("the file system of {} has no locks, so a second run there cannot be refused",
                   options_.directory));
}

std::string Folder::claim(const Plan& plan) {
  lock();
  const fs::path checkpoint = plan.checkpoint ? plan.checkpoint->path : "";
  const auto tell = [&](const std::string& text) {
    if (!text.empty() && !options_.quiet) say(text);
  };
  on_root(options_.directory, [&] {
    EarlierFiles files(options_.directory, plan.problem_id);
    if (plan.takes_back) {
      tell(fmt::format("The run in {} {}comes back to its folder.",
                       checkpoint.parent_path().string(),
                       options_.resume ? "has the same inputs and has gone further, so it " : ""));
      tell(files.clear_for({}, {}, options_.overwrite));
      files.bring_back(checkpoint.parent_path());
    }
    tell(files.clear_for(plan.identity, plan.checkpoint ? plan.checkpoint->ledger : Ledger(),
                         options_.overwrite));
    if (plan.extends && !options_.overwrite) tell(files.keep_final());
  });
  return plan.takes_back ? options_.directory / checkpoint.filename() : checkpoint;
}

void prepare_for_analysis(const std::string& folder, const Plan& plan,
                          const std::vector<std::string>& paths) {
  on_root(folder, [&] {
    fs::create_directories(folder);
    for (const std::string& path : paths) {
      const std::optional<Stamp> stamp = read_stamp(path);
      if (fs::exists(path) && !(stamp && plan.identity.descends_from(*stamp)))
        throw InputError(path + " is not from this checkpoint; choose another folder with -d");
    }
  });
}

}  // namespace tumult
