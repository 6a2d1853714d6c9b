#include "io/history.hpp"

#include <fmt/printf.h>
#include <zlib.h>

#include <algorithm>

#include "base/file.hpp"

namespace tumult {
namespace {

std::string header(const HistoryStyle& style) {
  std::vector<std::string> labels{"time", "dt", "cycle", "nbtotal"};
  for (const HistoryColumn& column : style.columns) labels.push_back(column.label);
  std::string text = "#  History data\n#";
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
  end.checksum = static_cast<double>(crc32_z(
      static_cast<uLong>(end.checksum), reinterpret_cast<const Bytef*>(text.data()), text.size()));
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

void open_history(const HistoryStyle& style, const std::string& path, HistoryEnd end) {
  on_root(path, end, [&](const File& file) {
    std::string text(file.size(), '\0');
    file.read_at(0, text);
    const auto size = static_cast<std::int64_t>(end.size);
    const std::string heading = header(style);
    const std::size_t last_table = text.rfind(heading);
    const bool goes_on = last_table != std::string::npos && size >= std::ssize(heading) &&
                         size <= std::ssize(text) &&
                         text.find('#', last_table + heading.size()) == std::string::npos &&
                         last_table < static_cast<std::size_t>(size) &&
                         file.checksum(0, size) == end.checksum;
    if (goes_on) return file.truncate(size);
    // A run that was killed before its first checkpoint has left one row at most.
    if (size == 0 && last_table != std::string::npos &&
        std::ranges::count(text.substr(last_table + heading.size()), '\n') <= 1) {
      text.resize(last_table);
      file.truncate(std::ssize(text));
    }
    end.size = static_cast<double>(text.size());
    end.checksum = file.checksum(0, std::ssize(text));
    append(file, (text.empty() || text.ends_with('\n') ? "" : "\n") + heading, end);
  });
}

void append_history(Mesh& mesh, const RunState& run, const HistoryStyle& style,
                    const std::string& path, HistoryEnd end) {
  const auto number = [&](double value) {
    return fmt::format(" {}", fmt::sprintf(style.number_format, value));
  };
  std::string row = number(run.time) + number(run.dt) +
                    fmt::format(" {:12} {:12}", run.cycle, mesh.tree().size());
  for (const HistoryColumn& column : style.columns) row += number(column.measure(mesh));
  on_root(path, end, [&](const File& file) { append(file, row + "\n", end); });
}

}  // namespace tumult
