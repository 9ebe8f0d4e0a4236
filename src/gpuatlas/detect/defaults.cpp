#include "gpuatlas/detect/defaults.hpp"

#include <algorithm>

#include "gpuatlas/detect/detect.hpp"

namespace gpuatlas::detect {

std::vector<names::Gpu> named_gpus(std::span<const std::string> lists) {
  std::vector<names::Gpu> gpus;
  for (const std::string& list : lists)
    std::ranges::move(names::resolve_gpus(list), std::back_inserter(gpus));
  return gpus;
}

names::Gpu gpu_or_detected(const std::optional<std::string>& name) {
  return name ? names::resolve_gpu(*name) : first_gpu();
}

std::vector<names::Gpu> gpus_or_any_detected(std::span<const std::string> lists) {
  return lists.empty() ? distinct_gpus() : named_gpus(lists);
}

std::optional<names::Driver> driver_or_detected(const std::optional<std::string>& version) {
  return version ? std::optional(names::resolve_driver(*version)) : installed_driver();
}

}  // namespace gpuatlas::detect
