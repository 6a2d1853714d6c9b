#include "exec/allowance.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "base/real.hpp"

namespace tumult {
namespace {

// A made-up /proc and /sys.
class Machine {
 public:
  explicit Machine(const std::map<std::string, std::string>& files) {
    for (const auto& [name, text] : files) {
      std::filesystem::create_directories(std::filesystem::path(root + name).parent_path());
      std::ofstream(root + name) << text;
    }
  }
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine() { std::filesystem::remove_all(root); }

  const std::string root = testing::TempDir() + "allowance" + std::to_string(getpid());
};

TEST(Allowance, TheTightestAncestorCountsInVersion2) {
  const Machine machine({{"/proc/self/cgroup", "0::/slurm/job_7/step_0/task_0\n"},
                         {"/sys/fs/cgroup/slurm/memory.max", "9000\n"},
                         {"/sys/fs/cgroup/slurm/job_7/memory.max", "5000\n"},
                         {"/sys/fs/cgroup/slurm/job_7/memory.stat", "anon 1200\nfile 3000\n"},
                         {"/sys/fs/cgroup/slurm/job_7/cpu.max", "250000 100000\n"},
                         {"/sys/fs/cgroup/slurm/job_7/step_0/task_0/memory.max", "max\n"},
                         {"/sys/fs/cgroup/slurm/job_7/step_0/task_0/cpu.max", "max 100000\n"},
                         {"/sys/fs/cgroup/slurm/job_8/memory.max", "10\n"}});
  EXPECT_EQ(host::group_bytes_left(machine.root), 3800);
  EXPECT_EQ(host::group_cpus(machine.root), 2.5);
}

TEST(Allowance, Version1HasATreeForEachController) {
  const Machine machine(
      {{"/proc/self/cgroup", "5:cpu,cpuacct:/a\n4:memory:/job_7/step_0\n3:cpuset:/b\n0::/\n"},
       {"/sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"},
       {"/sys/fs/cgroup/memory/job_7/memory.limit_in_bytes", "5000\n"},
       {"/sys/fs/cgroup/memory/job_7/memory.stat", "rss 0\ntotal_rss_huge 7\ntotal_rss 1000\n"},
       {"/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n"},
       {"/sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_quota_us", "300000\n"},
       {"/sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_period_us", "100000\n"}});
  EXPECT_EQ(host::group_bytes_left(machine.root), 4000);
  EXPECT_EQ(host::group_cpus(machine.root), 3);
}

TEST(Allowance, AContainerSeesItsOwnGroupAtTheTop) {
  const Machine machine({{"/proc/self/cgroup", "0::/\n"}, {"/sys/fs/cgroup/memory.max", "7000\n"}});
  EXPECT_EQ(host::group_bytes_left(machine.root), 7000);
  EXPECT_EQ(host::group_cpus(machine.root), infinity);
}

}  // namespace
}  // namespace tumult
