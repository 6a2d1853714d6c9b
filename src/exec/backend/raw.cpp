#include <cstring>

#include "exec/host.hpp"
#include "exec/memory.hpp"

namespace tumult::backend {

void initialise(int /*rank_on_node*/, int cores) { host::use_cores(cores); }
DeviceId device_id() { return {}; }

const char* name() { return "raw"; }
std::string device_name() { return host::processor_name(); }
int threads() { return host::threads(); }
bool shares_host_memory() { return true; }
std::size_t free_bytes(int sharers) { return host::free_bytes(sharers); }

void* allocate(std::size_t bytes) { return host::allocate(bytes); }
void release(void* data) { host::release(data); }

void copy(void* to, Space /*to_space*/, const void* from, Space /*from_space*/, std::size_t bytes) {
  std::memcpy(to, from, bytes);
}

void fence() {}
void begin_mark(const char* /*label*/) {}
void end_mark() {}

}  // namespace tumult::backend
