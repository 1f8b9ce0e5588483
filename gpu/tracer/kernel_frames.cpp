#include "gpu/tracer/kernel_frames.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <memory>

#include "gpu/driver/given_texts.hpp"
#include "profiler/collector/registry.hpp"

namespace cofactor::gpu::tracer {
namespace {

using profiler::Symbol;

constexpr std::string_view kInWord = " [in] ";
constexpr std::string_view kFromCall = " [from] ";
constexpr std::string_view kAsNamed = "/[as named]/";
constexpr std::string_view kLibraryPrefix = "library:";

// Takes what precedes `separator` off `text`, with the separator; or else all of it.
std::string_view take_until(std::string_view& text, std::string_view separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + separator.size(), text.size()));
  return part;
}

uint32_t number_in(std::string_view text, int base = 10) {
  uint32_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number, base);
  return number;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (size_t at = 0; at < text.size(); ++at) {
    const bool is_escape = text[at] == '%' && at + 2 < text.size();
    decoded += is_escape ? static_cast<char>(number_in(text.substr(at + 1, 2), 16)) : text[at];
    if (is_escape) at += 2;
  }
  return decoded;
}

// Outermost first.
std::vector<Symbol> words_of(const CodeLine& code) {
  std::vector<Symbol> words;
  for (std::string_view rest = code.file; !rest.empty();) {
    std::string_view word = take_until(rest, kFromCall);
    std::string_view file = take_until(word, kInWord);
    Symbol symbol{.kind = proto::FunctionKind::kWord, .line = code.line};
    if (!words.empty()) {
      symbol.line = number_in(file.substr(file.rfind(':') + 1));
      file = file.substr(0, file.rfind(':'));
    }
    if (file.starts_with(kAsNamed)) file.remove_prefix(kAsNamed.size());
    symbol.file = percent_decoded(file);
    if (word.find(':') != std::string_view::npos) {
      symbol.module = percent_decoded(take_until(word, ":"));
    }
    symbol.name = percent_decoded(take_until(word, "@"));
    symbol.first_line = number_in(take_until(word, "-"));
    symbol.last_line = number_in(word);
    words.push_back(std::move(symbol));
  }
  std::ranges::reverse(words);
  return words;
}

// NVRTC records the texts that it gets from memory as if they lay in the current folder.
std::string file_as_named(const std::string& path) {
  profiler::Registry& registry = profiler::Registry::instance();
  if (const std::optional<GivenText> given = given_text_at(path)) {
    registry.set_source(given->name, given->text);
    return given->name;
  }
  if (const size_t at = path.rfind("/cofactor/"); at != std::string::npos) {
    std::string header = std::string(kLibraryPrefix) + path.substr(at + 1);
    if (registry.source(header)) return header;
  }
  // The code that Cofactor writes around those.
  std::error_code error;
  return path.ends_with("/kernel") && !std::filesystem::is_regular_file(path, error) ? "kernel"
                                                                                     : path;
}

Symbol function_of(const CodeLine& code) {
  const std::string name = demangle_kernel(code.function);
  return {.kind = code.file.ends_with(".py") ? proto::FunctionKind::kScript
                                             : proto::FunctionKind::kNative,
          .name = name,
          .system_name = name == code.function ? "" : code.function,
          .file = file_as_named(code.file),
          .line = code.line};
}

// Whether it is the library's CUDA function around a quotation. It has the kernel's name, so
// showing it would give the kernel a second row, with only the time outside Factor's words.
bool wraps_quotation(const Symbol& function) {
  return function.file.starts_with(kLibraryPrefix) &&
         (function.name.starts_with("gmap_") || function.name.starts_with("greduce_") ||
          function.name.starts_with("gscan_"));
}

}  // namespace

std::vector<Symbol> frames_of_lines(const std::vector<CodeLine>& lines) {
  const auto names_words = [](const CodeLine& code) {
    return code.file.find(kInWord) != std::string::npos;
  };
  // Each such line names its callers too, so only the innermost is needed.
  const auto with_words = std::find_if(lines.rbegin(), lines.rend(), names_words);
  std::vector<Symbol> frames;
  for (const CodeLine& code : lines) {
    if (!names_words(code)) {
      frames.push_back(function_of(code));
      frames.back().folded = with_words != lines.rend() || wraps_quotation(frames.back());
    } else if (&code == &*with_words) {
      for (Symbol& word : words_of(code)) frames.push_back(std::move(word));
    }
  }
  for (size_t i = 1; i < frames.size(); ++i) frames[i].inlined = true;
  return frames;
}

void set_kernel_header(std::string_view name, std::string_view text) {
  profiler::Registry::instance().set_source(std::string(kLibraryPrefix).append(name), text);
}

// The test of the prefix matters: a kernel named "f" is also the mangled name of float.
std::string demangle_kernel(const std::string& name) {
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> readable(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return readable ? readable.get() : name;
}

}  // namespace cofactor::gpu::tracer
