// A demangled C++ name can run to a thousand characters, of which people need about thirty.
#pragma once

#include <string>
#include <string_view>

namespace cofactor::proto {

// Drops the return type, the parameters and anonymous namespaces. Long template arguments become
// <…>, unless they are kept: they are often all that tells one GPU kernel from another.
// The viewer has the same rules; tests/reports/brief_names.tsv holds both to them.
std::string brief_name(std::string_view name, bool keep_templates);

}  // namespace cofactor::proto
