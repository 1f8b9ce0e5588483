// A quotation's way in and out: its curried values, inputs and result, and the C that is written.
#include <algorithm>
#include <utility>

#include "gpu/operations/curried.hpp"
#include "vm/kernels/integer_widths.hpp"
#include "vm/kernels/state.hpp"
#include "vm/kernels/translator.hpp"
#include "vm/model/classes.hpp"
#include "vm/model/errors.hpp"
#include "vm/model/sequences.hpp"
#include "vm/runtime/entry.hpp"

namespace cofactor::vm::kernels {
namespace {

constexpr int kErrorBoxWords = 2;
constexpr size_t kMostLines = 50'000;
// A kernel has up to 17 copies of a short function, which would take too long to compile otherwise.
constexpr int kHeaviestShortFunction = 300;

// Outside a function, a mixed number is just its float.
Sort stored_sort(Sort sort) { return sort == Sort::kMixed ? Sort::kFloat : sort; }

int words_taken_by(const Part& part) {
  if (part.kind == Part::kGpuArray) return 1 + 2 * part.count;
  return part.kind == Part::kNumber ? 1 : 0;
}

std::string curried_word(int index, std::string_view member) {
  return fmt::format("curried.words[{}].{}", index, member);
}

}  // namespace

Translator::Translator(std::span<const Part> parts, gpu::Type precision)
    : parts_(parts), names_(precision) {
  needs_.curried_words = kErrorBoxWords;
  for (const Part& part : parts) needs_.curried_words += words_taken_by(part);
}

Translator::Function Translator::translate(size_t quotation, const std::string& name,
                                           std::span<const Kind> inputs) {
  state_ = {};
  code_.clear();
  last_thrown_.clear();
  last_own_frame_ = {};
  std::span<const Part> parts = parts_;
  int word = kErrorBoxWords;
  const Term quotations = next_part(parts, word);
  std::string parameters;
  for (size_t i = 0; i < inputs.size(); ++i) {
    parameters += fmt::format("{} x{}, ", names_.c_type(stored_sort(inputs[i].sort)), i);
    push(load(inputs[i], fmt::format("x{}", i)));
  }
  call(Term(state_.object(quotations).slots[quotation]));
  const Kind result = return_result();
  if (needs_.curried_words > gpu::Curried::kMostWords) {
    throw Obstacle{
        fmt::format("it has over {} curried numbers: copy a long sequence to the GPU "
                    "with >gpu",
                    gpu::Curried::kMostWords - kErrorBoxWords)};
  }

  std::string text = fmt::format("{} {}({}const cf::Curried& curried) {{\n",
                                 names_.c_type(stored_sort(result.sort)), name, parameters);
  int weight = 0;
  for (const Line& line : code_) {
    if (!line.place.empty()) text += line.place + '\n';
    text += std::string(2 * (line.indent + 1), ' ') + line.text + '\n';
    weight += line.weight;
  }
  needs_.is_heavy |= weight > kHeaviestShortFunction;
  return {result, text + "}\n", weight > kHeaviestShortFunction};
}

Frame Translator::culprit() const {
  if (frames_.empty()) return last_own_frame_;
  const auto own = std::ranges::find_if(frames_.rbegin(), frames_.rend(), &Frame::is_programs_own);
  return own != frames_.rend() ? *own : frames_.front();
}

const Word* Translator::innermost_word() const {
  const auto shown = std::ranges::find_if(frames_.rbegin(), frames_.rend(), [](const Frame& frame) {
    return frame.word != nullptr && !frame.word->is_folded();
  });
  return shown != frames_.rend() ? shown->word : nullptr;
}

Translator::Kind Translator::return_result() {
  if (state_.has_ended) {
    if (last_thrown_.empty()) throw Obstacle{"it never returns"};
    last_own_frame_ = last_thrower_;
    throw Obstacle{fmt::format("for these types it always throws {}", last_thrown_)};
  }
  if (state_.data.size() != 1) {
    throw Obstacle{fmt::format("it leaves {} values, not one", state_.data.size()), true};
  }
  const Term result = pop();
  std::map<int, Term> options = result->options;
  if (options.empty()) options[names_.tag_of(result, state_)] = result;
  const auto& [last_tag, last] = *options.rbegin();
  if (last_tag > kNumberTag) {
    throw Obstacle{
        fmt::format("it allocates memory for its result, of the class {}: a GPU array "
                    "holds only numbers or truth values",
                    class_of_type(state_.type_of(last))->text)};
  }
  Sort sort = Sort::kBoolean;
  std::string text = options.size() > 1 ? result->text : std::to_string(last_tag);
  if (last_tag == kNumberTag) {
    sort = is_real(last) ? std::max(last->sort, Sort::kInteger) : Sort::kComplex;
    if (options.size() > 1) common_sort(Sort::kBoolean, sort);
    text = is_real(last) ? names_.as(stored_sort(sort), last)
                         : fmt::format("{{{}, {}}}", names_.as(Sort::kFloat, slot_of(last, 0)),
                                       names_.as(Sort::kFloat, slot_of(last, 1)));
  }
  emit(fmt::format("return {};", text));
  return {sort, last->width};
}

// Closures and complex numbers are taken apart, so that they join with those that a kernel makes.
Term Translator::literal(Value value) {
  if (is_gpu_array(value)) {
    const Part part = part_of_array(handle_of(value));
    const auto [entry, is_new] =
        literal_array_words_.try_emplace(Constant::of(value), needs_.curried_words);
    if (is_new) {
      needs_.literal_arrays.push_back(entry->first);
      needs_.curried_words += words_taken_by(part);
    }
    int word = entry->second;
    return gpu_array(part, word);
  }
  const TypeId type = value.type();
  if (type != kCurried && type != kComposed && type != kComplex) return literal_term(value, scope_);
  check_c_stack();
  count_step();
  return names_.add_object(state_, {type, {literal(slot(value, 0)), literal(slot(value, 1))}});
}

// Takes one value from the front of `parts`. `word` is the next word of cf::Curried.
Term Translator::next_part(std::span<const Part>& parts, int& word) {
  const Part part = parts.front();
  parts = parts.subspan(1);
  if (part.kind == Part::kLiteral) return literal_term(part.constant.value());
  if (part.kind == Part::kGpuArray) return gpu_array(part, word);
  if (part.kind == Part::kNumber) {
    const std::string text =
        curried_word(word++, is_integer(part.sort) ? "integer" : gpu::name_of(names_.precision()));
    return load({part.sort}, part.sort == Sort::kUnsigned ? "uint64_t(" + text + ")" : text);
  }
  Object object{part.type, {}, Object::kOutside};
  for (int i = 0; i < part.count; ++i) object.slots.push_back(next_part(parts, word));
  return names_.add_object(state_, std::move(object));
}

// A gpu-table for each axis, each holding the next; or the element, if there is no axis.
Term Translator::gpu_array(const Part& part, int& word) {
  const Term pointer = make_term({.kind = TermParts::kPointer,
                                  .text = curried_word(word, "pointer"),
                                  .element_type = part.element_type});
  const auto integer = [&](int offset) {
    return number_term(Sort::kInteger, curried_word(word + offset, "integer"));
  };
  Term table = part.count == 0 ? load_element(pointer, "0") : literal_term({});
  for (int axis = part.count; axis-- > 0;) {
    table = names_.add_object(state_, {kernel_state->table_class->class_info->type,
                                       {pointer, literal_term(Value::fixnum(0)),
                                        integer(1 + 2 * axis), integer(2 + 2 * axis), table}});
  }
  word += words_taken_by(part);
  return table;
}

// The term for a C value from outside the function.
Term Translator::load(Kind kind, const std::string& expression) {
  const Sort sort = kind.sort;
  if (sort == Sort::kBoolean) return boolean_term(expression);
  if (sort == Sort::kMixed) return number_term(sort, names_.mixed(expression, "true"));
  if (sort != Sort::kComplex) return number_term(sort, expression, kind.width);
  return names_.add_object(state_, {kComplex,
                                    {number_term(Sort::kFloat, expression + ".re"),
                                     number_term(Sort::kFloat, expression + ".im")}});
}

Term Translator::load_element(const Term& pointer, const std::string& index) {
  const Sort sort = sort_of_type(pointer->element_type);
  const std::string element =
      fmt::format("static_cast<const {}*>({})[{}]", gpu::info(pointer->element_type).c_name,
                  pointer->text, index);
  return load({sort, width_of_type(pointer->element_type)},
              define(sort, fmt::format("cf::convert<{}>({})", names_.c_type(sort), element)));
}

void Translator::emit(std::string text) {
  if (++lines_written_ > kMostLines) throw Obstacle{"it expands to too much code"};
  const bool is_after_end = frames_.empty() && last_own_frame_.is_programs_own();
  code_.push_back({0,
                   is_after_end ? line_directive({&last_own_frame_, 1}) : line_directive(frames_),
                   std::move(text)});
}

void Translator::emit_block(const std::string& opening, Code block) {
  if (opening == "else") {
    code_.back().text += " else {";
  } else {
    emit(opening + " {");
  }
  for (Line& line : block) {
    ++line.indent;
    code_.push_back(std::move(line));
  }
  code_.push_back({0, "", "}"});
}

// Gives the name of a new C constant with that value.
std::string Translator::define(Sort sort, const std::string& expression) {
  std::string name = names_.next_variable();
  emit(fmt::format("const {} {} = {};", names_.c_type(sort), name, expression));
  return name;
}

}  // namespace cofactor::vm::kernels
