#include "mesh/distribution.hpp"

#include <numeric>

namespace tumult {

Distribution::Distribution(const std::vector<double>& costs, int ranks) : first_(ranks + 1, 0) {
  double left = std::accumulate(costs.begin(), costs.end(), 0.0);
  int id = static_cast<int>(costs.size());
  first_[ranks] = id;
  for (int rank = ranks - 1; rank > 0; --rank) {
    double taken = 0;
    while (id > 0 && taken < left / (rank + 1)) taken += costs[--id];
    left -= taken;
    first_[rank] = id;
  }
}

double Distribution::imbalance(const std::vector<double>& costs) const {
  double busiest = 0, total = 0;
  for (int rank = 0; rank < ranks(); ++rank) {
    const double cost =
        std::accumulate(costs.begin() + first_[rank], costs.begin() + first_[rank + 1], 0.0);
    busiest = std::max(busiest, cost);
    total += cost;
  }
  return busiest * ranks() / total;
}

}  // namespace tumult
