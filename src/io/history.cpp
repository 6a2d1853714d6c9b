#include "io/history.hpp"

#include <fmt/printf.h>

#include <filesystem>
#include <sstream>

#include "base/file.hpp"

namespace tumult {
namespace {

std::string header(const HistoryStyle& style) {
  std::vector<std::string> labels{"time", "dt", "cycle", "nbtotal"};
  for (const HistoryColumn& column : style.columns) labels.push_back(column.label);
  std::string text = history_title + "\n#";
  for (std::size_t n = 0; n < labels.size(); ++n)
    text += fmt::format(" [{}]={:<8}", n + 1, labels[n]);
  return text + "\n";
}

void append(const File& file, const std::string& text, HistoryEnd end) {
  const auto size = static_cast<std::int64_t>(end.size);
  try {
    file.write_at(size, text);
  } catch (const std::exception&) {
    file.truncate(size);  // half a row would spoil the table
    throw;
  }
  end.size += static_cast<double>(text.size());
  end.checksum = checksum(text, static_cast<std::uint32_t>(end.checksum));
}

// The root's work on the file, after which every rank knows where that ends.
void on_root(const std::string& path, HistoryEnd end,
             const std::function<void(const File&)>& work) {
  ranks::together([&] {
    if (ranks::is_root()) work(File(path, File::update));
  });
  for (double* number : {&end.size, &end.checksum})
    *number = ranks::largest(ranks::is_root() ? *number : 0);
}

}  // namespace

HistoryState compare_history(const std::string& path, std::int64_t size, double checksum,
                             double cycle) {
  if (size == 0 || !std::filesystem::is_regular_file(path)) return HistoryState::unrelated;
  const File file(path, File::read);
  if (file.size() < size || file.checksum(0, size) != checksum) return HistoryState::unrelated;
  std::string rest(file.size() - size, '\0'), time, dt;
  file.read_at(size, rest);
  double row_cycle = -1;
  std::istringstream(rest) >> time >> dt >> row_cycle;
  return rest.empty() || (row_cycle == cycle && rest.find('\n') + 1 == rest.size())
             ? HistoryState::same
             : HistoryState::longer;
}

void open_history(const HistoryStyle& style, const std::string& path, HistoryEnd end) {
  on_root(path, end, [&](const File& file) {
    std::string text(file.size(), '\0');
    file.read_at(0, text);
    end.size = static_cast<double>(text.size());
    end.checksum = checksum(text);
    const std::string heading = header(style);
    const std::size_t last_table = text.rfind(history_title);
    if (last_table == std::string::npos || text.compare(last_table, heading.size(), heading) != 0)
      append(file, heading, end);
  });
}

void append_history(Mesh& mesh, const RunState& run, const HistoryStyle& style,
                    const std::string& path, HistoryEnd end) {
  const auto number = [&](double value) {
    return fmt::format(" {}", fmt::sprintf(style.number_format, value));
  };
  std::string row = number(run.time) + number(run.dt) +
                    fmt::format(" {:12} {:12}", run.cycle, mesh.total_blocks());
  for (const HistoryColumn& column : style.columns) row += number(column.measure(mesh));
  on_root(path, end, [&](const File& file) { append(file, row + "\n", end); });
}

}  // namespace tumult
