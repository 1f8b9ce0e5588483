// Translates quotations to CUDA C++, by running them on terms in place of values.
//
// It knows no combinator. Every word is inlined, down to the primitives, so `dip`, `each`, `cond`,
// locals and generic words all come from their own definitions. Work on literals, closures and
// tuples is done here and now; work on numbers that are not yet known is written out as C. Two
// things make control flow:
// - At an `if` on a choice, both branches are run, and their states are joined. A primitive that is
//   given a choice is run once for each option in the same way.
// - A word that calls itself in tail position is a loop. Its body is run again, from a wider state,
//   until that state covers each path that comes back.
//
// Everything here may collect, and needs an OffHeapHold. It assumes each definition that it reads.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>

#include "vm/kernels/joins.hpp"
#include "vm/kernels/places.hpp"
#include "vm/kernels/request.hpp"

namespace cofactor::vm::kernels {

// What the functions of one kernel need, beside their own text.
struct Needs {
  std::string tables;  // C definitions, of literal arrays that are indexed as the kernel runs.
  // The words of cf::Curried: two for the error box, the arguments, then `literal_arrays`.
  int curried_words = 0;
  std::vector<Constant> literal_arrays;  // GPU arrays that stand in the code itself.
  bool can_throw = false;
  bool is_heavy = false;             // It loops, or is long.
  const Word* first_word = nullptr;  // The first of the program's own words, to name the kernel.
};

class Translator {
 public:
  // What is known of a function's parameter or result.
  struct Kind {
    Sort sort;
    int width = kMayBeNegative;
  };

  struct Function {
    Kind result;
    std::string text;  // Without the attribute that says whether to inline it.
    bool is_long;
  };

  Translator(std::span<const Part> parts, gpu::Type precision);

  // Translates one of the quotations. The function takes the inputs, and then a cf::Curried.
  // Throws Obstacle.
  Function translate(size_t quotation, const std::string& name, std::span<const Kind> inputs);

  const Needs& needs() const { return needs_; }
  // After an Obstacle: where the program's own code had got to. It may have no line, or no body.
  Frame culprit() const;
  // The word that was being called then, which may be deep inside the library; or null.
  const Word* innermost_word() const;

 private:
  using Action = std::function<void()>;
  // Gives false, having done nothing, if the word's own definition is to run.
  using Rule = bool (Translator::*)();

  struct Line {
    int indent = 0;
    std::string place;  // Its #line directive, if it has one.
    std::string text;
    int weight = 1;  // About how many instructions it takes.
  };
  using Code = std::vector<Line>;

  // A call of a word, in which code is written. A quotation keeps its scope wherever it is passed,
  // so a `times` inside the quotation of another `times` is not taken for recursion.
  struct Scope {
    const Word* word = nullptr;
    uint32_t outer = 0;          // The scope of the call; 0 is outside every word.
    std::optional<size_t> call;  // Its index in `calls_`, until it returns.
  };

  // A word that is being inlined.
  struct Call {
    Join head;              // The state that it starts in, once for each turn if it loops.
    int branches = 0;       // How many conditionals were open when it was called.
    int label = 0;          // Set once it is found to loop.
    bool is_stale = false;  // Whether `head` has widened since its body began.
  };

  // translator.cpp: calls, loops and throws.
  void run(const Body* body, uint32_t scope, const Word* word);
  void call(const Term& callable);
  void execute(Word* word);
  void expand(Word* macro);
  bool fold_foldable(Word* word);
  void dispatch(Word* generic, size_t depth);
  void enter(Word* word);
  void inline_word(Word* word, const Body* body);
  void jump_back(Call& loop);
  void throw_from(const Word* word);
  void throw_named(const std::string& name, const std::string& number);
  void count_step();
  std::optional<Constant> constant_of(const Term& term);
  Constant pop_constant();
  int pop_count();
  static Rule rule_for(const Word* word);
  bool rule_call();
  bool rule_call_effect();
  bool rule_execute();
  bool rule_execute_effect();
  bool rule_dispatch();
  bool rule_infer();
  bool rule_to_retain();
  bool rule_from_retain();
  bool rule_load_locals();
  bool rule_get_local();
  bool rule_drop_locals();

  // branches.cpp
  void branch(const std::string& condition, const Action& then, const Action& otherwise);
  bool split_choice(size_t depth, const Action& action);
  void narrow(const Term& choice, int tag, bool is_chosen);
  void keep_options(const std::string& variable, const std::set<int>& tags);
  void split_mixed(size_t depth, const Action& action);
  bool rule_if();

  // functions.cpp: the way in and out, and the C that is written.
  Term literal(Value value);
  Term next_part(std::span<const Part>& parts, int& word);
  Term gpu_array(const Part& part, int& word);
  Term load(Kind kind, const std::string& expression);
  Term load_element(const Term& pointer, const std::string& index);
  Kind return_result();
  void emit(std::string text);
  void emit_block(const std::string& opening, Code block);
  std::string define(Sort sort, const std::string& expression);

  // arithmetic.cpp
  bool compute(Word* word);
  bool fold(Word* word, size_t inputs);
  bool rule_equal();
  bool rule_rect();
  bool rule_c_symbol();
  bool rule_c_call();

  // objects.cpp
  size_t slot_count(const Term& object) const;
  Term slot_of(const Term& object, size_t index);
  void with_index(const Term& index, size_t begin, size_t end,
                  const std::function<void(size_t)>& action);
  void read_slot(const Term& object, const Term& index);
  void write_slot(const Term& object, const Term& index);
  std::string table_of(const Term& sequence, const std::string& type,
                       const std::function<std::string(size_t)>& element);
  void pack(TypeId type, size_t count);
  bool split_inputs(size_t count, Rule rule);
  bool rule_curry();
  bool rule_compose();
  bool rule_boa();
  bool rule_new();
  bool rule_narray();
  bool rule_new_array();
  bool rule_clone();
  bool rule_length();
  bool rule_array_nth();
  bool rule_set_array_nth();
  bool rule_tuple_slot();
  bool rule_set_tuple_slot();
  bool rule_load();
  bool rule_element();
  bool is_identity_unknown(const Term& a, const Term& b) const;
  bool rule_eq();
  bool rule_class_of();
  bool rule_instance();

  Term& top(size_t depth = 0);
  Term pop();
  void push(Term term) { state_.data.push_back(std::move(term)); }

  std::span<const Part> parts_;
  Names names_;
  Needs needs_;
  std::map<Constant, int> literal_array_words_;  // Where each starts in cf::Curried.
  std::map<Constant, std::string> table_names_;

  State state_;
  size_t most_objects_ = 0;  // Past this, the state's garbage is dropped.
  Code code_;
  // For each tag that a conditional has set, all the tags that each of its arms set. A later test
  // of one shows which arm ran, and so narrows the others, as in `dup not [ drop 0 ] when`.
  std::map<std::string, std::shared_ptr<std::array<TagSets, 2>>> tags_by_arm_;
  std::vector<Frame> frames_;
  Frame last_own_frame_;  // Where the quotation ended, for errors in its result.
  std::vector<Scope> scopes_{Scope{}};
  uint32_t scope_ = 0;
  std::vector<Call> calls_;
  // The operation at hand is the last of `calls_[first_tail_call_]`, and of each call after it.
  size_t first_tail_call_ = 0;
  int branches_ = 0;  // How many conditionals are open.
  // These two count the work, with that of the bodies that were run again.
  size_t steps_ = 0;
  size_t lines_written_ = 0;
  // The latest throw, to explain a quotation that never returns.
  std::string last_thrown_;
  Frame last_thrower_;
};

}  // namespace cofactor::vm::kernels
