// The one rank of a build without MPI.
#include <cstdio>
#include <cstdlib>

#include "base/errors.hpp"
#include "exec/memory.hpp"
#include "mesh/ranks.hpp"

namespace tumult::ranks {

void initialise() {
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    const char* size = std::getenv(variable);
    if (size != nullptr && std::string(size) != "1") {
      throw InputError("this build has no MPI, so every rank would run the whole problem");
    }
  }
  backend::initialise(0, 1);
}

int rank() { return 0; }
int count() { return 1; }
int count_on_node() { return 1; }
bool has_mpi() { return false; }

void abort(const std::string& message) {
  std::fprintf(stderr, "error: %s\n", message.c_str());
  std::_Exit(3);
}

void combine(std::span<std::int64_t> /*values*/, Combine /*how*/) {}
std::vector<char> gather_bytes(std::span<const char> own) { return {own.begin(), own.end()}; }

Traffic sent() { return {}; }

struct Messages::Requests {};
Messages::Messages() = default;
Messages::~Messages() = default;
bool Messages::take_device_memory() { return true; }
void Messages::post(const std::vector<Message>& /*receives*/,
                    const std::vector<Message>& /*sends*/) {}
void Messages::wait() {}

}  // namespace tumult::ranks
