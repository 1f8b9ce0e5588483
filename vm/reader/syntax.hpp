// The parsing words that the library needs before it can define its own.
#pragma once

#include <span>
#include <string_view>

#include "vm/reader/parser.hpp"

namespace cofactor::vm {

struct SyntaxWord {
  std::string_view name;
  NativeSyntax parse;
};

std::span<const SyntaxWord> literal_syntax();
std::span<const SyntaxWord> definition_syntax();
std::span<const SyntaxWord> class_syntax();
std::span<const SyntaxWord> vocabulary_syntax();

void define_native_syntax(Word* word, NativeSyntax parse);
Value parsing_word_effect();

}  // namespace cofactor::vm
