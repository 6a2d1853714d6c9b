// An array that the host edits and kernels read. Publishing it sends the device only what changed.
#pragma once

#include <span>
#include <vector>

#include "exec/array.hpp"

namespace tumult {

// Copies the listed items, each of so many bytes, from the host's array to the device's.
void patch_device(void* device, const void* host, std::size_t item_bytes,
                  const std::vector<int>& items);

// Fills one array of the device with the listed items of another.
void gather_on_device(void* to, const void* from, std::size_t item_bytes,
                      const std::vector<int>& items);

template <class T>
class Mirrored {
 public:
  const std::vector<T>& host() const { return host_; }
  const T& operator[](std::size_t n) const { return host_[n]; }
  int size() const { return static_cast<int>(host_.size()); }

  // It may move whenever the array is published.
  DeviceSpan<const T> device() const { return {device_.data()}; }

  void set(std::size_t n, const T& value) {
    host_[n] = value;
    if (n < published_) edited_.push_back(static_cast<int>(n));
  }
  void push_back(const T& value) { host_.push_back(value); }
  void resize(std::size_t size) {
    host_.resize(size);
    if (size >= published_) return;
    published_ = size;
    std::erase_if(edited_, [=](std::size_t n) { return n >= size; });
  }

  void publish() {
    // For a GPU, one copy of a small array is quicker than a patch.
    const bool small = !backend::shares_host_memory() && device_.bytes(published_) < 1 << 16;
    if (host_.size() > device_.size()) {
      device_.resize(host_.size() + host_.size() / 4);
      published_ = 0;
    } else if (!edited_.empty() && (small || 4 * edited_.size() > published_)) {
      published_ = 0;
    } else if (!edited_.empty()) {
      patch_device(device_.data(), host_.data(), device_.bytes(1), edited_);
    }
    if (published_ < host_.size())
      backend::copy(device_.data() + published_, Space::device, host_.data() + published_,
                    Space::host, device_.bytes(host_.size() - published_));
    published_ = host_.size();
    edited_.clear();
  }

 private:
  static_assert(alignof(T) % 4 == 0, "a patch copies words");

  std::vector<T> host_;
  Array<T> device_;
  std::size_t published_ = 0;  // the device has this many items, apart from those edited
  std::vector<int> edited_;
};

}  // namespace tumult
