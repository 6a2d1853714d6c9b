#include "exec/mirrored.hpp"

#include <cstring>

#include "exec/par_for.hpp"

namespace tumult {

// A patch lists each item's number, and then its words.
void patch_device(void* device, const void* host, std::size_t item_bytes,
                  const std::vector<int>& items) {
  const auto item = [=](int n) { return static_cast<const char*>(host) + n * item_bytes; };
  if (backend::shares_host_memory()) {
    for (const int n : items)
      std::memcpy(static_cast<char*>(device) + n * item_bytes, item(n), item_bytes);
    return;
  }
  const auto words = static_cast<std::int64_t>(item_bytes / sizeof(int));
  std::vector<int> patch(items.size() * (words + 1));
  for (std::size_t n = 0; n < items.size(); ++n) {
    patch[n * (words + 1)] = items[n];
    std::memcpy(&patch[n * (words + 1) + 1], item(items[n]), item_bytes);
  }
  const Array<int> sent(patch);
  const DeviceSpan<int> from = sent.span(), to{static_cast<int*>(device)};
  par_for(
      "patch", std::ssize(items) * words, TUMULT_LAMBDA(std::int64_t n) {
        const std::int64_t start = n / words * (words + 1), word = n % words;
        to[from[start] * words + word] = from[start + 1 + word];
      });
}

void gather_on_device(void* to, const void* from, std::size_t item_bytes,
                      const std::vector<int>& items) {
  const Array<int> listed(items);
  const DeviceSpan<int> item = listed.span();
  par_for(
      "gather", std::ssize(items), TUMULT_LAMBDA(std::int64_t n) {
        std::memcpy(static_cast<char*>(to) + n * item_bytes,
                    static_cast<const char*>(from) + item[n] * item_bytes, item_bytes);
      });
}

}  // namespace tumult
