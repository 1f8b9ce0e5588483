#include "profiler/inject/environment.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace cofactor::profiler::inject {
namespace {

constexpr const char* kPreloadVariable = "LD_PRELOAD";

char library_path[PATH_MAX];
char* settings_entry = nullptr;

// These search the array themselves, because shells replace getenv and setenv with their own.
const char* value_in(const char* entry, std::string_view name) {
  bool matches = strncmp(entry, name.data(), name.size()) == 0 && entry[name.size()] == '=';
  return matches ? entry + name.size() + 1 : nullptr;
}

const char* look_up(char* const* environment, std::string_view name) {
  for (; environment != nullptr && *environment != nullptr; ++environment) {
    if (const char* value = value_in(*environment, name)) return value;
  }
  return nullptr;
}

size_t count_entries(char* const* environment) {
  size_t count = 0;
  while (environment != nullptr && environment[count] != nullptr) ++count;
  return count;
}

char* new_entry(const char* name, const char* value) {
  char* entry = nullptr;
  return asprintf(&entry, "%s=%s", name, value) < 0 ? nullptr : entry;
}

// LD_PRELOAD as it was before this library was put at its front; null if it was not set.
char* without_library(char* entry) {
  std::string_view value = value_in(entry, kPreloadVariable);
  std::string_view library = library_path;
  if (value == library) return nullptr;
  if (!value.starts_with(library) || value[library.size()] != ':') return entry;
  return new_entry(kPreloadVariable, value.data() + library.size() + 1);
}

// The loader would complain on the child's stderr of a library that it cannot read, as after a
// chroot. A child that has settings already belongs to a recorder within this one.
bool should_inject(char* const* environment) {
  if (settings_entry == nullptr || look_up(environment, kSettingsVariable) != nullptr) return false;
  int saved_errno = errno;
  bool readable = access(library_path, R_OK) == 0;
  errno = saved_errno;
  return readable;
}

char* append_quoted(char* end, std::string_view text) {
  *end++ = '\'';
  for (char letter : text) {
    if (letter == '\'') end = stpcpy(end, "'\\'");
    *end++ = letter;
  }
  *end++ = '\'';
  return end;
}

}  // namespace

bool take_settings_from_environment(Settings& settings) {
  const char* text = look_up(environ, kSettingsVariable);
  Dl_info library;
  if (text == nullptr || !settings.parse(text) || dladdr(library_path, &library) == 0) return false;
  snprintf(library_path, sizeof library_path, "%s", library.dli_fname);
  settings_entry = new_entry(kSettingsVariable, text);

  // The array on the initial stack stays as it is: a runtime that reads that one, as Go's does,
  // also starts its children without libc, and so must pass the variables on by itself.
  auto* visible = static_cast<char**>(calloc(count_entries(environ) + 3, sizeof(char*)));
  if (visible == nullptr) return false;
  char** end = visible;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (value_in(*entry, kSettingsVariable) != nullptr) continue;
    *end = value_in(*entry, kPreloadVariable) != nullptr ? without_library(*entry) : *entry;
    if (*end != nullptr) ++end;
  }
  if ((settings.flags & Settings::kCuda) != 0) {
    for (const char* name : {"CUDA_INJECTION64_PATH", "NVTX_INJECTION64_PATH"}) {
      if (look_up(visible, name) == nullptr) *end = new_entry(name, library_path);
      if (*end != nullptr) ++end;
    }
  }
  environ = visible;
  return true;
}

size_t child_environment_size(char* const* environment) {
  const char* preload = look_up(environment, kPreloadVariable);
  return (count_entries(environment) + 3) * sizeof(char*) +
         sizeof "LD_PRELOAD=:" + strlen(library_path) + (preload == nullptr ? 0 : strlen(preload));
}

char* const* child_environment(char* const* environment, void* space) {
  if (!should_inject(environment)) return environment;
  size_t count = count_entries(environment);
  auto* entries = static_cast<char**>(space);
  char* preload = reinterpret_cast<char*>(entries + count + 3);
  char* preload_end = stpcpy(stpcpy(preload, "LD_PRELOAD="), library_path);
  const char* others = look_up(environment, kPreloadVariable);
  if (others != nullptr) stpcpy(stpcpy(preload_end, ":"), others);

  for (size_t i = 0; i < count; ++i) {
    entries[i] = value_in(environment[i], kPreloadVariable) != nullptr ? preload : environment[i];
  }
  if (others == nullptr) entries[count++] = preload;
  entries[count++] = settings_entry;
  entries[count] = nullptr;
  return entries;
}

char* child_shell_command(const char* command) {
  if (command == nullptr || !should_inject(environ)) return nullptr;
  constexpr size_t kQuotedBytesPerByte = 4;
  constexpr size_t kFixedTextBytes = 128;
  constexpr size_t kMaxArgumentBytes = size_t{128} << 10;
  size_t size = kQuotedBytesPerByte * (strlen(library_path) + strlen(command)) +
                strlen(settings_entry) + kFixedTextBytes;
  char* text = size < kMaxArgumentBytes ? static_cast<char*>(malloc(size)) : nullptr;
  if (text == nullptr) return nullptr;
  char* end = stpcpy(stpcpy(stpcpy(text, "export "), settings_entry), " LD_PRELOAD=");
  end = append_quoted(end, library_path);
  end = stpcpy(end, "\"${LD_PRELOAD+:$LD_PRELOAD}\"; exec /bin/sh -c ");
  stpcpy(append_quoted(end, command), " sh");
  return text;
}

}  // namespace cofactor::profiler::inject
