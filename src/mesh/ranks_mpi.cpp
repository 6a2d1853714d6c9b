#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <stdexcept>

#include "exec/memory.hpp"
#include "mesh/ranks.hpp"

namespace tumult::ranks {
namespace {

struct World {
  bool started = false;
  MPI_Comm all = MPI_COMM_NULL;
  int rank = 0, count = 1, rank_on_node = 0, count_on_node = 1;
  Traffic sent;
} world;

// Starting MPI alone takes a helper process and up to a second, so a plain run does without.
bool launched() {
  return std::ranges::any_of(
      std::array{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK", "PALS_RANKID"},
      [](const char* variable) { return std::getenv(variable) != nullptr; });
}

void join_world() {
  int running = 0;
  MPI_Initialized(&running);
  if (running == 0) {
    if (!launched()) return;
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    std::atexit([] { MPI_Finalize(); });
  }
  MPI_Comm_dup(MPI_COMM_WORLD, &world.all);
  MPI_Comm_rank(world.all, &world.rank);
  MPI_Comm_size(world.all, &world.count);
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(world.all, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &world.rank_on_node);
  MPI_Comm_size(node, &world.count_on_node);
  MPI_Comm_free(&node);
}

}  // namespace

void initialise() {
  if (!world.started) join_world();
  world.started = true;
  backend::initialise(world.rank_on_node, world.count_on_node);
}

int rank() { return world.rank; }
int count() { return world.count; }
int count_on_node() { return world.count_on_node; }
bool has_mpi() { return true; }

void abort(const std::string& message) {
  std::fprintf(stderr, "error on rank %d: %s\n", rank(), message.c_str());
  if (count() > 1) MPI_Abort(world.all, 3);
  std::_Exit(3);
}

void combine(std::span<std::int64_t> values, Combine how) {
  if (count() == 1) return;
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT64_T,
                how == Combine::sum ? MPI_SUM : MPI_MAX, world.all);
}

std::vector<char> gather_bytes(std::span<const char> own) {
  if (count() == 1) return {own.begin(), own.end()};
  const auto own_size = static_cast<std::int64_t>(own.size());
  std::vector<std::int64_t> sizes(count());
  MPI_Allgather(&own_size, 1, MPI_INT64_T, sizes.data(), 1, MPI_INT64_T, world.all);
  const std::int64_t total = std::reduce(sizes.begin(), sizes.end());
  if (total > INT_MAX) throw std::length_error("the ranks have over 2 GB of block data to share");
  std::vector<char> all(total);
  if (total == 0) return all;
  const std::vector<int> counts(sizes.begin(), sizes.end());
  std::vector<int> starts(count());
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  MPI_Allgatherv(own.data(), counts[rank()], MPI_BYTE, all.data(), counts.data(), starts.data(),
                 MPI_BYTE, world.all);
  return all;
}

Traffic sent() { return world.sent; }

struct Messages::Requests {
  std::vector<MPI_Request> pending;
};

Messages::Messages() : requests_(std::make_unique<Requests>()) {}
Messages::~Messages() = default;

bool Messages::take_device_memory() {
#if defined(TUMULT_BACKEND_CUDA) && defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
  return MPIX_Query_cuda_support() == 1;
#else
  return backend::shares_host_memory();
#endif
}

// MPI counts in ints, so a message above 1 GiB goes in pieces. They need no tags: messages
// between two ranks arrive in the order in which they were sent.
void Messages::post(const std::vector<Message>& receives, const std::vector<Message>& sends) {
  constexpr std::size_t piece = std::size_t{1} << 30;
  const auto post_all = [&](const std::vector<Message>& messages, auto call) {
    for (const Message& message : messages) {
      for (std::size_t done = 0; done < message.bytes; done += piece) {
        call(static_cast<char*>(message.data) + done,
             static_cast<int>(std::min(piece, message.bytes - done)), MPI_BYTE, message.rank, 0,
             world.all, &requests_->pending.emplace_back());
      }
    }
  };
  post_all(receives, MPI_Irecv);
  post_all(sends, MPI_Isend);
  for (const Message& message : sends) {
    world.sent.messages += message.bytes > 0 ? 1 : 0;
    world.sent.bytes += static_cast<std::int64_t>(message.bytes);
  }
}

void Messages::wait() {
  std::vector<MPI_Request>& pending = requests_->pending;
  if (pending.empty()) return;
  MPI_Waitall(static_cast<int>(pending.size()), pending.data(), MPI_STATUSES_IGNORE);
  pending.clear();
}

}  // namespace tumult::ranks
