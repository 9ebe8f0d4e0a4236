#pragma once

#include <cstdint>
#include <string>

#include "gpuatlas/binary/inventory.hpp"
#include "gpuatlas/render/json.hpp"
#include "gpuatlas/render/style.hpp"

namespace gpuatlas::render {

/// Each level adds to the one before.
enum class InspectDetail : std::uint8_t { totals, images, kernels };

std::string to_text(const binary::Inventory& inventory, InspectDetail detail, const Style& style);

/// Lists every image, whatever the detail.
Json to_json(const binary::Inventory& inventory, InspectDetail detail = InspectDetail::images);

/// A C++ symbol as it was written, made safe to print. Other names stay as they are.
std::string readable_symbol(const std::string& symbol);

/// Only its namespaces and its own name, such as `flash::flash_fwd_kernel`, made safe to print.
std::string short_symbol(std::string_view symbol);

}  // namespace gpuatlas::render
