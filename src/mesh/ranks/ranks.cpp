// What is built on the calls of mpi.cpp or serial.cpp.
#include "mesh/ranks/ranks.hpp"

#include <thread>

#include "base/errors.hpp"
#include "base/real.hpp"
#include "exec/allowance.hpp"
#include "exec/memory.hpp"
#include "mesh/ranks/launcher.hpp"
#include "mesh/ranks/start.hpp"

namespace tumult::ranks {

int sharing_node(int members) { return max(members, launcher::tasks_on_node()); }

// Where the node has other runs too, nothing is known of their CPUs, so the node is divided evenly.
void start_back_end(int place, int members, double cpus) {
  const int tasks = sharing_node(members);
  if (tasks > members) cpus = min(cpus, 1.0 * std::thread::hardware_concurrency() / tasks);
  cpus = min(cpus, host::group_cpus() / tasks);
  backend::initialise(tasks > members ? launcher::task_on_node() : place,
                      max(1, static_cast<int>(cpus + 1e-6)));
}

bool is_root() { return rank() == 0; }

std::int64_t combined(std::int64_t value, Combine how) {
  combine({&value, 1}, how);
  return value;
}

double largest(double value) {
  return from_ordered_key(combined(ordered_key(value), Combine::max));
}

std::string first_text(const std::string& own) {
  const std::int64_t speaker = -combined(own.empty() ? -count() : -rank(), Combine::max);
  if (speaker == count()) return "";
  const std::vector<char> text = gather_bytes({own.data(), speaker == rank() ? own.size() : 0});
  return {text.begin(), text.end()};
}

void together(const std::function<void()>& work) {
  std::string failure;  // its first letter tells the kind
  try {
    work();
  } catch (const InputError& error) {
    failure = std::string("I") + error.what();
  } catch (const std::exception& error) {
    failure = std::string("R") + error.what();
  }
  failure = first_text(failure);
  if (failure.starts_with('I')) throw InputError(failure.substr(1));
  if (failure.starts_with('R')) throw RunError(failure.substr(1));
}

}  // namespace tumult::ranks
