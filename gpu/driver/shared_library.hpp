#pragma once

#include <initializer_list>
#include <string>

namespace cofactor::gpu {

// One of NVIDIA's libraries, opened at run time and never closed.
class SharedLibrary {
 public:
  // Opens the file that the environment variable `variable` names. If it is unset, opens the first
  // of `names` on the loader's path or in a CUDA toolkit. Throws kNoSuchDevice, naming `purpose`.
  SharedLibrary(const char* purpose, const char* variable,
                std::initializer_list<const char*> names);

  // Throws if the library is too old to have `symbol`.
  template <class Function>
  void bind(Function*& function, const char* symbol) const {
    function = reinterpret_cast<Function*>(require(symbol));
  }

  // Null if the library lacks `symbol`.
  [[nodiscard]] void* find(const char* symbol) const;
  [[nodiscard]] std::string path() const;

 private:
  [[nodiscard]] void* require(const char* symbol) const;

  void* handle_ = nullptr;
};

// The value of an environment variable; empty if it is unset.
std::string environment(const char* variable);

}  // namespace cofactor::gpu
