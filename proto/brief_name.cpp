#include "proto/brief_name.hpp"

#include <algorithm>
#include <cctype>

namespace cofactor::proto {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::size_t kLongestKeptTemplate = 16;

bool is_identifier_byte(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_';
}

std::string without_anonymous_namespaces(std::string_view name) {
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  std::string result;
  for (std::size_t at = 0; (at = name.find(kAnonymous)) != kNowhere;) {
    result += name.substr(0, at);
    name.remove_prefix(at + kAnonymous.size());
  }
  return result.append(name);
}

// The length of the <...> or (...) that `text` starts with. Parentheses may hold comparisons.
std::size_t group_length(std::string_view text) {
  int angles = 0;
  int parentheses = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '(') ++parentheses;
    if (text[at] == ')') --parentheses;
    if (parentheses != 0) continue;
    if (text[at] == '<') ++angles;
    if (text[at] == '>') --angles;
    if (angles == 0) return at + 1;
  }
  return kNowhere;
}

// Of the operator's name that `text` starts with, such as operator() or operator<<; or else 0.
std::size_t operator_length(std::string_view text) {
  constexpr std::string_view kKeyword = "operator";
  if (!text.starts_with(kKeyword)) return 0;
  if (text.substr(kKeyword.size()).starts_with("()")) return kKeyword.size() + 2;
  if (text.substr(kKeyword.size()).starts_with(" ")) return std::min(text.find('('), text.size());
  const std::size_t end =
      std::min(text.find_first_not_of("<>=!+-*/%&|^~,[]", kKeyword.size()), text.size());
  return text.substr(end).starts_with(" <") ? end + 1 : end;
}

}  // namespace

std::string brief_name(std::string_view name, bool keep_templates) {
  const std::string text = without_anonymous_namespaces(name);
  std::string brief;
  std::size_t after_return_type = 0;
  bool in_name = false;  // Whether a bracket here would open arguments.
  bool has_parameters = false;
  for (std::string_view rest = text; !rest.empty();) {
    std::size_t length = in_name ? 0 : operator_length(rest);
    if (length != 0) {
      brief += rest.substr(0, length);
      in_name = true;
    } else if (in_name && (rest[0] == '<' || rest[0] == '(')) {
      length = group_length(rest);
      if (length == kNowhere) return std::string(name);
      if (rest[0] == '<') {
        brief += keep_templates || length <= kLongestKeptTemplate ? rest.substr(0, length) : "<…>";
      } else {
        // Only a template's name is given with its return type.
        if (!has_parameters && brief.ends_with('>')) brief.erase(0, after_return_type);
        has_parameters = true;
        if (rest.substr(length).starts_with(" const")) length += 6;
      }
    } else {
      length = 1;
      brief += rest[0];
      if (rest[0] == ' ') after_return_type = brief.size();
      in_name = is_identifier_byte(rest[0]) || rest[0] == ']';
    }
    rest.remove_prefix(length);
  }
  return brief.empty() ? std::string(name) : brief;
}

}  // namespace cofactor::proto
