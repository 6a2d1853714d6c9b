// Arrays whose memory space is part of their type. Crossing spaces takes an explicit copy.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <span>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/real.hpp"
#include "exec/memory.hpp"
#include "exec/profile.hpp"

namespace tumult {

// Ends the program from a kernel or the host. For broken invariants, never for bad input.
TUMULT_INLINE void require(bool holds, const char* message) {
  if (holds) return;
#ifdef __CUDA_ARCH__
  printf("%s\n", message);
  __trap();
#elif defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
  __builtin_trap();
#else
  std::fprintf(stderr, "%s\n", message);
  std::abort();
#endif
}

// What a kernel captures of a device array. It owns nothing.
template <class T>
struct DeviceSpan {
  T* data = nullptr;

  TUMULT_INLINE T& operator[](std::int64_t n) const {
#if defined(TUMULT_SEPARATE_DEVICE) && !defined(__CUDA_ARCH__) && \
    !defined(__HIP_DEVICE_COMPILE__) && !defined(__SYCL_DEVICE_ONLY__)
    require(false, "device memory was indexed on the host");
#endif
    return data[n];
  }
};

// Owns uninitialised memory. Only a host array can be indexed; a device array lends a span.
template <class T, Space space = Space::device>
class Array {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Array() = default;
  explicit Array(std::size_t size) { resize(size); }
  explicit Array(const std::vector<T>& values) { assign(values); }
  Array(const Array&) = delete;
  Array(Array&& other) noexcept { swap(other); }
  Array& operator=(const Array&) = delete;
  Array& operator=(Array&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Array() { release_bytes(space, data_, bytes(capacity_)); }

  std::size_t size() const { return size_; }
  T* data() const { return data_; }
  T& operator[](std::size_t n) const requires(space == Space::host) { return data_[n]; }
  DeviceSpan<T> span() const requires(space == Space::device) { return {data_}; }

  // Discards the contents. Capacity only grows, with some slack, so a mesh that changes a little
  // allocates nothing.
  void resize(std::size_t size) {
    if (size > capacity_) {
      Array larger;
      const std::size_t capacity = capacity_ == 0 ? size : size + size / 4;
      larger.data_ = static_cast<T*>(allocate_bytes(space, bytes(capacity)));
      larger.capacity_ = capacity;
      swap(larger);
    }
    size_ = size;
  }

  void assign(std::span<const T> values) {
    resize(values.size());
    if (size_ > 0) backend::copy(data_, space, values.data(), Space::host, bytes(size_));
  }

  std::vector<T> to_vector() const {
    const profile::Region timed(profile::Region::kernel, "(reading back)");
    std::vector<T> values(size_);
    if (size_ > 0) backend::copy(values.data(), Space::host, data_, space, bytes(size_));
    return values;
  }

  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may well be a pointer
  static std::size_t bytes(std::size_t count) { return count * sizeof(T); }

 private:
  void swap(Array& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  T* data_ = nullptr;
  std::size_t size_ = 0, capacity_ = 0;
};

// A host array of the same size. It is always new memory, so a missing copy shows on a CPU too.
template <class T, Space space>
Array<T, Space::host> create_mirror(const Array<T, space>& array) {
  return Array<T, Space::host>(array.size());
}

template <class T, Space to_space, Space from_space>
void deep_copy(const Array<T, to_space>& to, const Array<T, from_space>& from) {
  if (to.size() != from.size()) throw std::logic_error("deep_copy between arrays of unequal size");
  if (to.size() == 0) return;
  backend::copy(to.data(), to_space, from.data(), from_space, to.bytes(to.size()));
}

}  // namespace tumult
