#include "io/earlier_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <map>
#include <regex>

#include "base/text.hpp"
#include "io/history.hpp"

namespace tumult {
namespace {

namespace fs = std::filesystem;

std::string run_line(std::int64_t run) { return fmt::format("# Run {}", run); }

// Of the first two lines of a file, as far as they are short.
std::array<std::string, 2> first_lines(const std::string& path) {
  std::array<std::string, 2> lines;
  std::ifstream file(path);
  for (std::string& line : lines) {
    std::array<char, 512> text{};
    file.getline(text.data(), text.size());
    line = text.data();
  }
  return lines;
}

double entry(const Ledger& ledger, const std::string& name) {
  const auto found = ledger.find(name);
  return found == ledger.end() ? 0 : found->second;
}

std::string counted(int files) { return fmt::format("{} file{}", files, files == 1 ? "" : "s"); }

}  // namespace

std::string record_heading(const std::string& build, const Identity& identity) {
  return fmt::format("# {}\n{}\n# Leg {}\n", build, run_line(identity.run), identity.leg);
}

// A file with a name that the run could write.
struct EarlierFiles::Output {
  enum Kind { record, history, state, draft } kind;  // a state's sidecars are of its kind
  fs::path path;
  std::string subject;  // the path of the state, or the name of the history less the problem's
  bool renamed;         // its label is none that a run gives
};

EarlierFiles::EarlierFiles(std::string folder, std::string problem_id)
    : folder_(std::move(folder)), problem_id_(std::move(problem_id)) {}

std::vector<EarlierFiles::Output> EarlierFiles::list(const std::string& folder) const {
  static const std::regex name_of_output(
      R"((?:(record\.txt)|([^.]+\.hst)|[^.]+\.([^.]+)\.[pr]hdf((?:\.swarm)?\.xdmf)?))"
      R"(((?:\.plain)?\.part)?)");
  static const std::regex given_label(R"(\d+|final|now|cycle\d+)");
  std::vector<Output> files;
  for (const fs::directory_entry& found : fs::directory_iterator(folder)) {
    const std::string name = as_utf8(found.path().filename().string()), path = found.path();
    if (!name.starts_with(problem_id_ + ".")) continue;
    const std::string rest = name.substr(problem_id_.size() + 1);
    std::smatch parts;
    if (!std::regex_match(rest, parts, name_of_output)) continue;
    if (parts[5].matched) {
      if (!found.is_symlink()) files.push_back({Output::draft, path, "", false});
    } else if (parts[3].matched) {
      files.push_back({Output::state, path, path.substr(0, path.size() - parts.length(4)),
                       !std::regex_match(parts.str(3), given_label)});
    } else {
      files.push_back({parts[1].matched ? Output::record : Output::history, path, rest, false});
    }
  }
  std::ranges::sort(files, {}, &Output::path);
  return files;
}

std::vector<int> EarlierFiles::numbers() const {
  std::vector<int> found;
  std::error_code none_yet;
  for (const auto& each : fs::directory_iterator(fs::path(folder_) / "earlier", none_yet)) {
    const std::string name = each.path().filename();
    int number = 0;
    std::from_chars(name.data(), name.data() + name.size(), number);
    if (number > 0 && number < 1'000'000'000) found.push_back(number);
  }
  std::ranges::sort(found, std::greater());
  return found;
}

std::vector<std::string> EarlierFiles::whole_runs() const {
  std::vector<std::string> folders;
  for (const int number : numbers()) {
    const fs::path folder = fs::path(folder_) / "earlier" / std::to_string(number);
    std::error_code unreadable;
    if (fs::exists(folder / (problem_id_ + ".record.txt"), unreadable)) folders.push_back(folder);
  }
  return folders;
}

std::string EarlierFiles::new_home(const Output& file) {
  if (home_.empty()) {
    const std::vector<int> taken = numbers();
    home_ = fs::path(folder_) / "earlier" / std::to_string(taken.empty() ? 1 : taken.front() + 1);
    fs::create_directories(home_);
  }
  return home_ / file.path.filename();
}

std::string EarlierFiles::clear_for(const Identity& identity, const Ledger& ledger,
                                    bool overwrite) {
  const bool resumed = !identity.earlier_legs.empty();
  const std::vector<Output> files = list(folder_);
  std::map<std::string, std::optional<Stamp>> stamps;
  for (const Output& file : files) {
    if (file.kind == Output::state && (resumed || overwrite) && !stamps.contains(file.subject))
      stamps[file.subject] = read_stamp(file.subject);
  }

  home_.clear();
  int moved = 0, deleted = 0;
  bool other_run = !resumed;
  const auto remove = [&](const Output& file, bool is_output) {
    if (overwrite && is_output && !file.renamed) {
      deleted += fs::remove(file.path) ? 1 : 0;
    } else {
      fs::rename(file.path, new_home(file));
      ++moved;
    }
  };
  for (const Output& file : files) {
    if (file.kind == Output::draft) {  // left by a kill, and of no use
      resumed ? static_cast<void>(fs::remove(file.path)) : remove(file, true);
    } else if (file.kind == Output::state) {
      const std::optional<Stamp>& stamp = stamps[file.subject];
      if (!stamp || !identity.descends_from(*stamp)) remove(file, stamp.has_value());
    } else if (file.kind == Output::record) {
      const auto [build, run] = first_lines(file.path);
      const bool is_record = build.starts_with("# Tumult ");
      if (resumed && is_record &&
          (run.starts_with("# Run ") ? run : run_line(0)) == run_line(identity.run))
        continue;
      other_run = true;
      remove(file, is_record);
    } else {
      const std::string counter = "output/" + file.subject;
      const auto size = static_cast<std::int64_t>(entry(ledger, counter + "/size"));
      const HistoryState state = compare_history(
          file.path, size, entry(ledger, counter + "/checksum"), entry(ledger, "clock/cycle"));
      if (state == HistoryState::unrelated) {
        remove(file, first_lines(file.path)[0] == history_title);
        continue;
      }
      if (state == HistoryState::longer && !overwrite) {
        fs::copy_file(file.path, new_home(file));
        ++moved;
      }
      fs::resize_file(file.path, size);
    }
  }

  const char* whose = other_run ? "of an earlier run" : "from after the checkpoint";
  std::string text = deleted > 0 ? fmt::format("Deleted {} {}.", counted(deleted), whose) : "";
  if (moved == 0) return text;
  return text + fmt::format("{}Moved {} {} to {}{}", deleted > 0 ? " " : "", counted(moved),
                            overwrite ? "that may not be a run's output" : whose, home_,
                            overwrite ? "." : "; --overwrite would delete such files.");
}

std::string EarlierFiles::keep_final() {
  int copied = 0;
  for (const Output& file : list(folder_)) {
    if (file.kind != Output::state || fs::path(file.subject).stem().extension() != ".final")
      continue;
    fs::copy_file(file.path, new_home(file));
    ++copied;
  }
  if (copied == 0) return "";
  return fmt::format("Copied {} of the former end time to {}.", counted(copied), home_);
}

void EarlierFiles::bring_back(const std::string& earlier) const {
  for (const Output& file : list(earlier)) fs::rename(file.path, folder_ / file.path.filename());
  std::error_code not_empty;
  fs::remove(earlier, not_empty);
}

}  // namespace tumult
