// An equation of state or an opacity together with the numbers that it points to.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "exec/array.hpp"

namespace tumult {

// For use on the host. Copies share the numbers.
template <class Model>
struct Owned {
  Owned(Model plain = {}, std::vector<double> numbers = {})
      : model(plain), data(std::make_shared<const std::vector<double>>(std::move(numbers))) {
    model.relocate(data->data());
  }

  Model model;
  std::shared_ptr<const std::vector<double>> data;
};

// Models for kernels to use, with their numbers in device memory.
template <class Model>
class OnDevice {
 public:
  explicit OnDevice(const std::vector<Owned<Model>>& owned) {
    std::vector<Model> models;
    for (const Owned<Model>& each : owned) {
      const auto entry = data_.try_emplace(each.data, *each.data).first;
      models.emplace_back(each.model).relocate(entry->second.data());
    }
    models_.assign(models);
  }

  DeviceSpan<const Model> span() const { return {models_.data()}; }

 private:
  std::map<std::shared_ptr<const std::vector<double>>, Array<double>> data_;
  Array<Model> models_;
};

}  // namespace tumult
