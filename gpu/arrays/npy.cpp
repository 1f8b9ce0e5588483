#include "gpu/arrays/npy.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <memory>

#include "gpu/driver/error.hpp"

namespace cofactor::gpu {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr std::size_t kLongestNpyHeader = 1 << 16;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

// The header is a Python dictionary: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
class NpyHeader {
 public:
  explicit NpyHeader(std::string_view text) : rest_(text) {
    expect("{");
    unsigned seen = 0;
    while (!accept("}")) {
      seen |= read_entry();
      accept(",");
    }
    if (seen != 7) refuse("its header lacks one of descr, fortran_order and shape");
  }

  [[nodiscard]] Layout layout() const {
    const Layout dense = Layout::dense(type_, shape_);
    return column_major_ ? Layout::dense(type_, dense.transposed().shape).transposed() : dense;
  }
  [[nodiscard]] bool big_endian() const { return big_endian_; }

 private:
  bool accept(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\n")));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) refuse("its header is malformed: expected {}", token);
  }

  std::string_view read_string() {
    const std::string_view quote = accept("\"") ? "\"" : "'";
    if (quote == "'") expect(quote);
    const std::string_view text = rest_.substr(0, rest_.find(quote));
    rest_.remove_prefix(text.size());
    expect(quote);
    return text;
  }

  // Returns a bit for the key.
  unsigned read_entry() {
    const std::string_view key = read_string();
    expect(":");
    if (key == "descr") {
      read_type();
      return 1;
    }
    if (key == "fortran_order") {
      column_major_ = accept("True");
      if (!column_major_) expect("False");
      return 2;
    }
    if (key != "shape") refuse("its header has an unknown key");
    read_shape();
    return 4;
  }

  void read_type() {
    if (accept("[")) refuse("structured element types are not supported");
    const std::string_view descr = read_string();
    big_endian_ = descr.starts_with('>');
    const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
    for (int number = 0; number < kTypeCount; ++number) {
      type_ = Type(number);
      if (code == fmt::format("{}{}", info(type_).npy_letter, size_of(type_))) return;
    }
    refuse("its element type, {}, is not supported", descr.substr(0, 32));
  }

  void read_shape() {
    shape_ = {};
    expect("(");
    while (!accept(")")) {
      std::int64_t extent = 0;
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent);
      if (error != std::errc()) refuse("its header's shape is malformed");
      rest_.remove_prefix(end - rest_.data());
      shape_.push_back(extent);
      accept("L");  // Python 2 marked long integers.
      accept(",");
    }
  }

  std::string_view rest_;
  Type type_ = Type::kBool;
  Dims shape_;
  bool column_major_ = false;
  bool big_endian_ = false;
};

void read_exactly(std::FILE* file, void* bytes, std::size_t count) {
  if (count == 0 || std::fread(bytes, 1, count, file) == count) return;
  refuse("{}", std::ferror(file) != 0 ? std::strerror(errno) : "it ends early");
}

std::string read_header_text(std::FILE* file) {
  std::string start(kNpyMagic.size() + 2, '\0');
  read_exactly(file, start.data(), start.size());
  if (!start.starts_with(kNpyMagic)) refuse("it is not a .npy file");
  const int version = static_cast<unsigned char>(start[kNpyMagic.size()]);
  if (version < 1 || version > 3) refuse("its version, {}, is not 1, 2 or 3", version);
  std::uint32_t length = 0;
  read_exactly(file, &length, version == 1 ? 2 : 4);
  if (length > kLongestNpyHeader) refuse("its header is over {} bytes", kLongestNpyHeader);
  std::string text(length, '\0');
  read_exactly(file, text.data(), length);
  return text;
}

HostArray read_npy_contents(const std::string& path) {
  const File file(std::fopen(path.c_str(), "rbe"));
  if (!file) refuse("{}", std::strerror(errno));
  const std::string text = read_header_text(file.get());
  const NpyHeader header(text);
  HostArray array{header.layout(), {}};
  struct stat status {};
  fstat(fileno(file.get()), &status);
  const std::int64_t present = status.st_size - std::ftell(file.get());
  if (present < array.layout.bytes()) {
    refuse("its shape needs {} bytes of data, and it has {}", array.layout.bytes(), present);
  }
  array.bytes.resize(array.layout.bytes());
  read_exactly(file.get(), array.bytes.data(), array.bytes.size());
  if (header.big_endian()) {
    const int size = size_of(part_type(array.layout.type));
    for (auto part = array.bytes.begin(); part != array.bytes.end(); part += size) {
      std::reverse(part, part + size);
    }
  }
  return array;
}

std::string npy_preface(const Layout& layout) {
  std::string shape;
  for (const std::int64_t extent : layout.shape) shape += fmt::format("{}, ", extent);
  if (!shape.empty()) shape.resize(shape.size() - (layout.rank() == 1 ? 1 : 2));
  const int size = size_of(layout.type);
  std::string header =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}), }}",
                  size == 1 ? '|' : '<', info(layout.type).npy_letter, size, shape);
  // The data starts at a multiple of 64 bytes.
  header.append(63 - (kNpyMagic.size() + 4 + header.size()) % 64, ' ');
  header += '\n';
  return std::string(kNpyMagic) + '\1' + '\0' + static_cast<char>(header.size() & 255) +
         static_cast<char>(header.size() >> 8) + header;
}

}  // namespace

HostArray read_npy(const std::string& path) {
  try {
    return read_npy_contents(path);
  } catch (const Error& error) {
    fail(ErrorKind::kFileError, "cannot read {}: {}", path, error.what());
  }
}

void write_npy(const std::string& path, const HostArray& array) {
  // A device or a link is written through, since renaming would replace it.
  struct stat status {};
  const bool replace = lstat(path.c_str(), &status) != 0 || S_ISREG(status.st_mode);
  const std::string draft = replace ? fmt::format("{}.{}.part", path, getpid()) : path;
  const std::string preface = npy_preface(array.layout);
  File file(std::fopen(draft.c_str(), "wbe"));
  const auto write = [&](const auto& bytes) {
    return bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size();
  };
  if (file && write(preface) && write(array.bytes) && std::fclose(file.release()) == 0 &&
      (!replace || std::rename(draft.c_str(), path.c_str()) == 0)) {
    return;
  }
  const std::string cause = std::strerror(errno);
  if (replace) std::remove(draft.c_str());
  fail(ErrorKind::kFileError, "cannot write {}: {}", path, cause);
}

}  // namespace cofactor::gpu
