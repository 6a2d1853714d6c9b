#include <gtest/gtest.h>

#include "exec/par_for.hpp"

namespace tumult {
namespace {

using HostArray = Array<int, Space::host>;

template <class A>
concept Indexable = requires(A array) {
  array[0];
};
template <class A>
concept Lends = requires(A array) {
  array.span();
};

static_assert(Indexable<HostArray> && !Indexable<Array<int>>, "the host cannot index the device");
static_assert(Lends<Array<int>> && !Lends<HostArray>, "a kernel cannot capture host memory");
static_assert(!std::is_constructible_v<HostArray, Array<int>>, "no hidden copy between spaces");
static_assert(!std::is_copy_constructible_v<Array<int>>);

void negate(const Array<int>& array) {
  const DeviceSpan<int> values = array.span();
  par_for(
      "negate", array.size(), TUMULT_LAMBDA(std::int64_t n) { values[n] = -values[n]; });
}

TEST(Arrays, MirrorChangesOnlyWhenCopied) {
  const Array<int> device(std::vector{1, 2, 3});
  const HostArray mirror = create_mirror(device);
  deep_copy(mirror, device);
  negate(device);
  mirror[1] = 7;
  EXPECT_EQ(mirror.to_vector(), (std::vector{1, 7, 3}));
  EXPECT_EQ(device.to_vector(), (std::vector{-1, -2, -3}));
}

TEST(Arrays, CopiesGoBetweenAnyTwoSpaces) {
  const HostArray first(std::vector{4, 5, 6}), second(3), last(3);
  const Array<int> device(3), other(3);
  deep_copy(second, first);
  deep_copy(device, second);
  negate(device);
  deep_copy(other, device);
  deep_copy(last, other);
  EXPECT_EQ(last.to_vector(), (std::vector{-4, -5, -6}));
  EXPECT_THROW(deep_copy(HostArray(2), device), std::logic_error);
}

TEST(Arrays, MayBeEmpty) {
  const Array<int> none;
  deep_copy(create_mirror(none), none);
  negate(none);
  EXPECT_TRUE(none.to_vector().empty());
}

TEST(Arrays, MemoryIsCountedReusedAndReturned) {
  const std::size_t before = device_bytes();
  reset_peak_device_bytes();
  {
    Array<double> array(100);
    const double* data = array.data();
    array.resize(10);
    array.resize(100);
    const Array<double> moved = std::move(array);
    const HostArray uncounted(50);
    EXPECT_EQ(moved.data(), data);
    EXPECT_EQ(device_bytes(), before + 800);
  }
  EXPECT_EQ(device_bytes(), before);
  EXPECT_EQ(peak_device_bytes(), before + 800);
}

#ifdef TUMULT_SEPARATE_DEVICE
TEST(Arrays, KernelsStillRunAfterAFailedAllocation) {
  EXPECT_ANY_THROW(Array<char>(std::size_t{1} << 50));
  const Array<int> device(std::vector{1});
  negate(device);
  EXPECT_EQ(device.to_vector()[0], -1);
}

TEST(ArraysDeathTest, IndexingASpanOnTheHostIsCaught) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(Array<int>(1).span()[0] = 1, "indexed on the host");
}
#endif

}  // namespace
}  // namespace tumult
