// Where a run's time goes: by phase of the cycle, and within each by kernel.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tumult::profile {

// An empty `kernel` is what the host did between kernels, messages included.
struct Entry {
  std::string phase, kernel;
  double seconds;
  std::int64_t calls;
};

// While one lives, every launch waits for its kernel, and regions are marked for Nsight or Kokkos's
// tools.
class Recording {
 public:
  Recording();
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  static std::vector<Entry> entries();
};

inline bool recording = false;

// Time goes to the innermost phase and kernel. Only the main thread opens them.
class Region {
 public:
  enum Kind { phase, kernel };

  Region(Kind kind, const char* label) : kind_(kind) {
    if (recording) open(label);
  }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() {
    if (recording) close();
  }

 private:
  void open(const char* label) const;
  void close() const;

  Kind kind_;
};

// The bytes read and written in a second by a kernel that copies a large array.
double copy_bandwidth();

}  // namespace tumult::profile
