// Memory spaces, and the calls of a back end that need no device compiler.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <utility>

namespace tumult {

// Kernels run in `device` memory. On a CPU that is ordinary memory, but the types stay apart, so
// that a forgotten copy fails in every build.
enum class Space { host, device };

namespace backend {

// Starts the back end. Ranks of one node take the GPUs that they can see in turn, and a later call
// keeps the GPU. It uses `cores` threads unless OMP_NUM_THREADS says otherwise.
void initialise(int rank_on_node, int cores);

// Equal for ranks of one node that use the same GPU, under whatever number they see it.
using DeviceId = std::array<char, 16>;
DeviceId device_id();

const char* name();
std::string device_name();
int threads();

// True if the host may read and write device memory.
bool shares_host_memory();

// The bytes that this rank may still allocate, if it shares alike with so many processes.
std::size_t free_bytes(int sharers);

void* allocate(std::size_t bytes);
void release(void* data);

// Follows the kernels launched so far. A copy to the host has finished when the call returns.
void copy(void* to, Space to_space, const void* from, Space from_space, std::size_t bytes);
void fence();

// While it lives, kernels may run beside those launched in other lanes. They still follow those of
// their own lane. Whatever is launched or copied outside a lane follows all, and is followed by
// all. This keeps a GPU busy when each kernel is too small to fill it.
class Lane {
 public:
  static constexpr int count = 4;

  // -1 stands for no lane.
  explicit Lane(int number) : outer_(std::exchange(current_, number % count)) {}
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;
  ~Lane() { current_ = outer_; }

  static int current() { return current_; }

 private:
  static inline int current_ = -1;
  int outer_;
};

// A range for profilers. Its end waits for the kernels launched so far.
void begin_mark(const char* label);
void end_mark();

}  // namespace backend

void* allocate_bytes(Space space, std::size_t bytes);
void release_bytes(Space space, void* data, std::size_t bytes);

// The device memory held now, and the most held since the last reset.
std::size_t device_bytes();
std::size_t peak_device_bytes();
void reset_peak_device_bytes();

}  // namespace tumult
