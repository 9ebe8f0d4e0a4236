#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "gpuatlas/base/error.hpp"
#include "gpuatlas/commands/check/print.hpp"
#include "gpuatlas/render/inspect.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gpuatlas;
  static const commands::CheckOptions options{names::resolve_gpus("H100,MI250X"),
                                              names::resolve_driver("12.4")};
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  try {
    const binary::Inventory inventory = binary::inspect_bytes(bytes, "file");
    for (const binary::CodeFile& file : inventory.files) {
      for (const binary::Container& container : file.containers) {
        if (container.images.empty() || container.offset > file.bytes) std::abort();
      }
    }
    render::to_text(inventory, render::InspectDetail::kernels, {});
    const commands::CheckResult result = commands::check_bytes(bytes, "file", options);
    if (inventory.files.empty() && loads(result.verdict)) std::abort();
    commands::to_text(result, {});
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
