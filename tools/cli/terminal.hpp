#pragma once

#include <chrono>
#include <cstddef>
#include <exception>
#include <optional>
#include <string>
#include <string_view>

#include "proto/file.hpp"
#include "tools/report/document.hpp"
#include "tools/report/text.hpp"

namespace cofactor::tools {

// "cofactor: " and the message, on stderr.
void print_message(std::string_view message);

// `when` is auto, always or never.
TextStyle stdout_style(std::string_view when);

// A line on stderr that tells of work which has gone on for a while, if stderr is a terminal.
class Progress {
 public:
  explicit Progress(std::string task);
  ~Progress() { clear(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void update(const std::string& state);
  void clear();

 private:
  std::string task_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point due_;
};

// Whoever read our standard output has had enough, as `head` does.
class ReaderGone : public std::exception {};

// Standard output for the path "-", and otherwise a file that appears whole on finish() or not at
// all.
class Output {
 public:
  explicit Output(const std::string& path = "-");

  void write(std::string_view bytes);
  Sink sink();
  void finish();

 private:
  void drain();

  std::optional<proto::ReplacementFile> file_;
  std::string buffer_;
  std::size_t written_ = 0;
  Progress progress_;
};

}  // namespace cofactor::tools
