#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "gpuatlas/advise/archs_list.hpp"
#include "gpuatlas/loading/remedy.hpp"

namespace gpuatlas::advise {

/// Who is to act on a remedy.
struct Audience {
  enum class Role : std::uint8_t { installs, builds, either };
  Role role = Role::either;
  std::string package = {};             ///< What they install, if it has a name.
  std::optional<Syntax> syntax = {};    ///< How they write targets. Default: the common ways.
  std::optional<Version> toolkit = {};  ///< The one that they have.
};

/// Whole sentences.
std::string remedy_text(const loading::Remedy& remedy, const Audience& audience = {});

/// The entries of a list in one syntax, or else in the common ones.
std::string entry_for(const ArchList& list, std::optional<Syntax> syntax);

}  // namespace gpuatlas::advise
