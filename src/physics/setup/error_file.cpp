#include "physics/setup/error_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <fstream>

#include "base/errors.hpp"

namespace tumult {

double mean_error(const Mesh& mesh, ExactSum& sum) {
  const Position box = mesh.spec().high - mesh.spec().low;
  ranks::combine(sum.digits(), ranks::Combine::sum);
  return sum.value() / (box.x * box.y * box.z);
}

void append_errors(const Mesh& mesh, const std::string& stem, std::int64_t cycles,
                   const char* names, const std::vector<double>& errors) {
  ranks::together([&] {
    if (!ranks::is_root()) return;
    const std::string path = stem + "-errs.dat";
    const bool fresh = !std::filesystem::exists(path);
    std::ofstream file(path, std::ios::app);
    if (fresh) file << "# Nx1 Nx2 Nx3 Ncycle " << names << '\n';
    const Int3 n = mesh.spec().cells;
    file << fmt::format("{} {} {} {} {:e}\n", n.x, n.y, n.z, cycles, fmt::join(errors, " "));
    if (!file.flush()) throw RunError("cannot write " + path);
  });
}

}  // namespace tumult
