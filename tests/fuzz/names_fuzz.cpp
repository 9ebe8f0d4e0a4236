#include <cstdlib>

#include "gpuatlas/advise/fit.hpp"
#include "gpuatlas/base/error.hpp"
#include "gpuatlas/names/resolve.hpp"

namespace {
using namespace gpuatlas;

void require(bool holds) {
  if (!holds) std::abort();
}

void gpus_answer_to_their_own_names(std::string_view text) {
  for (const names::Gpu& gpu : names::resolve_gpus(text)) {
    require(is_plausible(gpu.target) && names::resolve_gpu(gpu.target.name()).target == gpu.target);
    require(gpu.device == nullptr || names::resolve_gpu(gpu.device->name).device == gpu.device);
  }
}

void drivers_do(std::string_view text) {
  const names::Driver driver = names::resolve_driver(text);
  require(names::resolve_driver(driver.version().name()).cuda == driver.cuda);
}

void toolkits_do(std::string_view text) {
  const Version cuda = names::resolve_toolkit(text);
  require(names::resolve_toolkit(cuda.name()) == cuda);
}

void any_size_has_an_answer(std::string_view text) {
  require(!advise::fit({target("sm_90")}, {.shared = advise::parse_byte_count(text)}).reasons.empty());
}

void any_shape_has_an_answer(std::string_view text) {
  const int threads = advise::parse_block_shape(text).threads;
  require(!advise::fit({target("gfx1100")}, {threads, threads % 1000}).reasons.empty());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  for (const auto check : {gpus_answer_to_their_own_names, drivers_do, toolkits_do, any_size_has_an_answer,
                           any_shape_has_an_answer}) {
    try {
      check({data, size});
    } catch (const Error&) {
      continue;
    }
  }
  return 0;
}
