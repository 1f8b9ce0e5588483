#pragma once

#include <optional>
#include <string_view>

namespace cofactor::vm {

// From a Unicode name as Factor writes it, such as greek-small-letter-alpha. Beyond a few, the
// names come from libunistring, if it is installed.
std::optional<char32_t> character_named(std::u32string_view name);

}  // namespace cofactor::vm
