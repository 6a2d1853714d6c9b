#include "exec/allowance.hpp"

#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <set>
#include <sstream>

#include "base/real.hpp"

namespace tumult::host {
namespace {

// The folders of the groups that hold this process, from the top down. A line of /proc/self/cgroup
// is "id:controllers:path", and version 2 names no controller: see cgroups(7). A container sees its
// own group at the top, and the deeper folders are then absent.
std::vector<std::string> groups_of(const std::string& root, const std::string& controller) {
  std::vector<std::string> folders;
  std::ifstream file(root + "/proc/self/cgroup");
  for (std::string id, names, path;
       std::getline(file, id, ':') && std::getline(file, names, ':') && std::getline(file, path);) {
    if (!names.empty() && ("," + names + ",").find("," + controller + ",") == std::string::npos)
      continue;
    std::string folder = root + "/sys/fs/cgroup/";
    folder += names;
    std::istringstream parts(path);
    for (std::string part; std::getline(parts, part, '/');) folders.push_back(folder += part + "/");
  }
  return folders;
}

}  // namespace

std::string value_in(const std::string& path, const std::string& label) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(label)) return line.substr(label.size());
  }
  return "";
}

double number_in(const std::string& path, const std::string& label, double otherwise) {
  const double number = std::strtod(value_in(path, label).c_str(), nullptr);
  return number > 0 ? number : otherwise;
}

// With OMP_PROC_BIND or OMP_PLACES, OpenMP has already narrowed this thread's own mask to one
// place.
std::vector<int> allowed_cpus() {
  std::set<int> cpus;
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> members(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, members.data());
    cpus.insert(members.begin(), members.end());
  }
  std::vector<cpu_set_t> mask(8);  // for 8192 CPUs, the most that Linux takes
  const std::size_t bytes = mask.size() * sizeof(cpu_set_t);
  sched_getaffinity(0, bytes, mask.data());
  for (std::size_t cpu = 0; cpu < 8 * bytes; ++cpu) {
    if (CPU_ISSET_S(cpu, bytes, mask.data())) cpus.insert(static_cast<int>(cpu));
  }
  return {cpus.begin(), cpus.end()};
}

// Cached files do not count as used, since the kernel gives them up when it must.
double group_bytes_left(const std::string& root) {
  double left = infinity;
  for (const std::string& group : groups_of(root, "memory")) {
    const double limit = min(number_in(group + "memory.max", "", infinity),
                             number_in(group + "memory.limit_in_bytes", "", infinity));
    if (limit > 1e18) continue;
    for (const char* used : {"anon ", "total_rss "})
      left = min(left, limit - number_in(group + "memory.stat", used, 0));
  }
  return left;
}

double group_cpus(const std::string& root) {
  double cpus = infinity;
  for (const std::string& group : groups_of(root, "cpu")) {
    double quota = 0, period = 0;
    if (std::ifstream(group + "cpu.max") >> quota >> period) cpus = min(cpus, quota / period);
    cpus = min(cpus, number_in(group + "cpu.cfs_quota_us", "", infinity) /
                         number_in(group + "cpu.cfs_period_us", "", 1));
  }
  return cpus;
}

}  // namespace tumult::host
