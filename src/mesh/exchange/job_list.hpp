// Work on boxes, listed on the device for one launch, and kept by the block that it fills.
//
// The jobs of a block that has changed are struck out, and its new ones go at the end. Once many
// have been struck out, the list is written afresh along the curve.
#pragma once

#include "exec/index_space.hpp"
#include "mesh/topology/change.hpp"

namespace tumult {

// A job has `target()`, the block that it fills, and `points()`, the extent of its loop.
template <class Job, int run = 1>
class JobList {
 public:
  bool empty() const { return struck_ == jobs_.size(); }
  DeviceSpan<const Job> jobs() const { return jobs_.device(); }
  const BoxList<run>& boxes() const { return boxes_; }

  // A list that is used as it is.
  void assign(std::span<const Job> jobs) {
    clear();
    jobs_.append(jobs);
    for (const Job& job : jobs) boxes_.push_back(job.points());
    jobs_.publish();
    boxes_.publish();
  }

  // `jobs` are those of the touched blocks, each block's together.
  void update(const MeshChange& change, std::span<const Job> jobs, const std::vector<int>& order) {
    stretches_.resize(max<std::size_t>(stretches_.size(), change.blocks));
    for (const int b : change.removed) strike(b);
    for (const auto& [from, to] : change.renumbered) strike(from);
    for (const int b : change.touched) strike(b);
    stretches_.resize(change.blocks);
    if (4 * struck_ > jobs_.size()) return rewrite(jobs, order);
    append(jobs);
  }

 private:
  struct Stretch {
    int first = 0, count = 0;
  };

  void clear() {
    jobs_.resize(0);
    boxes_.clear();
    struck_ = 0;
  }

  void strike(int b) {
    const auto [first, count] = std::exchange(stretches_[b], {});
    for (int n = first; n < first + count; ++n) boxes_.erase(n);
    struck_ += count;
  }

  void note(const Job& job, int place) {
    Stretch& stretch = stretches_[job.target()];
    if (stretch.count++ == 0) stretch.first = place;
  }

  void append(std::span<const Job> jobs) {
    int place = jobs_.size();
    for (const Job& job : jobs) {
      note(job, place++);
      boxes_.push_back(job.points());
    }
    jobs_.append(jobs);
    jobs_.publish();
    boxes_.publish();
  }

  void rewrite(std::span<const Job> jobs, const std::vector<int>& order) {
    const int kept = jobs_.size();
    for (int n = 0; n < std::ssize(jobs); ++n) note(jobs[n], kept + n);
    sorted_.clear();
    for (const int b : order) {
      const auto [first, count] = std::exchange(stretches_[b], {});
      const Job* own = first < kept ? jobs_.host().data() + first : jobs.data() + (first - kept);
      sorted_.insert(sorted_.end(), own, own + count);
    }
    clear();
    append(sorted_);
  }

  Mirrored<Job> jobs_;
  BoxList<run> boxes_;
  std::vector<Stretch> stretches_;  // by block
  std::vector<Job> sorted_;         // kept, since fresh memory is slow to touch
  int struck_ = 0;
};

}  // namespace tumult
