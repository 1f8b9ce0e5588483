// The library's sources: built into the binary, or under the folder that COFACTOR_LIBRARY names.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cofactor::vm {

// By its path under the library's root. The text lives as long as the process.
std::optional<std::string_view> library_file(const std::string& path);

// a/b/b.factor for a.b
std::string vocabulary_file_path(std::string_view name);
std::vector<std::string> library_vocabularies();
// Found by a scan of the sources, without reading them in.
std::vector<std::string> library_vocabularies_defining(std::string_view word);

// Empty, with errno set, if it cannot be read.
std::optional<std::string> read_whole_file(const std::string& path);

}  // namespace cofactor::vm
