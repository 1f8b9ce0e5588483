// Stands in for NVRTC. The real one, which this library links, still compiles each program, so its
// errors and names are real; but the "machine code" is a shared object from the host's compiler.
#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace {

struct Program {
  std::string text;
  std::map<std::string, std::string> headers;
  std::vector<std::string> kernels;
  std::string image;
};

Program& program_of(void* handle) {
  static std::map<void*, Program> programs;
  return programs[handle];
}

template <class... Arguments>
int call_real(const char* name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

// `extern __shared__ T name[];` becomes a pointer.
std::string with_dynamic_shared_memory(std::string text) {
  const std::string marker = "extern __shared__";
  for (auto at = text.find(marker); at != std::string::npos; at = text.find(marker, at)) {
    const auto brackets = text.find("[]", at);
    const auto name = text.rfind(' ', brackets);
    const std::string type = text.substr(at + marker.size(), name - at - marker.size());
    text.replace(brackets, 2, " = (" + type + "*)emulated_shared");
    text.replace(at, name - at, "auto*");
  }
  return text;
}

// The shared object, after its size.
std::string build_image(void* handle) {
  Program& program = program_of(handle);
  std::string folder = "/tmp/cofactor-emulator-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) std::abort();
  if (std::system(("mkdir " + folder + "/cofactor").c_str()) != 0) std::abort();
  program.headers["cofactor/intrinsics.cuh"] = "#include \"intrinsics.inc\"\n";
  for (const auto& [name, text] : program.headers) std::ofstream(folder + "/" + name) << text;
  std::ofstream source(folder + "/kernel.cpp");
  source << "#include \"cuda.inc\"\n" << with_dynamic_shared_memory(program.text) << '\n';
  for (const std::string& kernel : program.kernels) {
    const char* symbol = nullptr;
    call_real("nvrtcGetLoweredName", handle, kernel.c_str(), &symbol);
    source << "extern \"C\" __attribute__((visibility(\"default\"))) const emulator::Entry "
           << symbol << "_entry = emulator::Exported<(" << kernel << ")>::entry;\n";
  }
  source.close();
  const std::string command = "cd " + folder +
                              " && " EMULATOR_COMPILER
                              " -std=c++17 -w -Og -shared -fPIC -fvisibility=hidden"
                              " -fno-strict-aliasing -fno-gnu-unique -fwrapv -fsanitize=alignment"
                              " -fsanitize-undefined-trap-on-error -I. -I'" EMULATOR_FOLDER
                              "' kernel.cpp -o kernel.so";
  if (std::system(command.c_str()) != 0) std::abort();
  std::ostringstream object;
  object << std::ifstream(folder + "/kernel.so").rdbuf();
  if (std::system(("rm -r " + folder).c_str()) != 0) std::abort();
  return std::to_string(object.view().size()) + '\n' + object.str();
}

}  // namespace

extern "C" {

int nvrtcCreateProgram(void** handle, const char* text, const char* name, int count,
                       const char* const* texts, const char* const* names) {
  const int result = call_real("nvrtcCreateProgram", handle, text, name, count, texts, names);
  Program& program = program_of(*handle) = {text, {}, {}, {}};
  for (int header = 0; header < count; ++header) program.headers[names[header]] = texts[header];
  return result;
}

int nvrtcAddNameExpression(void* handle, const char* expression) {
  program_of(handle).kernels.emplace_back(expression);
  return call_real("nvrtcAddNameExpression", handle, expression);
}

int nvrtcGetCUBINSize(void* handle, std::size_t* size) {
  program_of(handle).image = build_image(handle);
  *size = program_of(handle).image.size();
  return 0;
}

int nvrtcGetCUBIN(void* handle, char* image) {
  program_of(handle).image.copy(image, std::string::npos);
  return 0;
}
}
