#include "vm/checker/macros.hpp"

#include <map>
#include <tuple>

#include "vm/objects/sequences.hpp"
#include "vm/objects/tuples.hpp"
#include "vm/objects/vocabulary.hpp"
#include "vm/runtime/entry.hpp"
#include "vm/runtime/errors.hpp"

namespace cofactor::vm {
namespace {

using MacroCall = std::pair<Word*, std::vector<Constant>>;

std::map<MacroCall, Expansion>& expansions() {
  static auto* table = new std::map<MacroCall, Expansion>;
  return *table;
}

}  // namespace

Value expand_macro(Word* macro, std::span<const Value> arguments) {
  macro->assumed = true;
  if (macro->native_macro != nullptr) return macro->native_macro(arguments[0]);
  Value result = call_for_value(macro->definition, arguments);
  if (!is_callable(result))
    fail("The macro {} gave {}, not a quotation", macro->text, describe(result));
  return to_quotation(result);
}

std::optional<Expansion> known_expansion(Word* macro, std::span<const Constant> arguments) {
  auto found = expansions().find({macro, {arguments.begin(), arguments.end()}});
  return found == expansions().end() ? std::nullopt : std::optional(found->second);
}

Expansion expansion_of(Word* macro, std::span<const Constant> arguments) {
  if (auto known = known_expansion(macro, arguments)) return *known;
  std::vector<Value> values;
  for (Constant argument : arguments) values.push_back(argument.value());
  Expansion expansion;
  try {
    expansion.quotation = Constant::of(expand_macro(macro, values));
  } catch (const FactorError& thrown) {
    if (thrown.error.get() == machine().ready_errors[kInterrupted]) throw;
    Value code = make_quotation({literal(thrown.error.get()), CORE_WORD("(throw)")->value()});
    expansion = {Constant::of(code), true};
  }
  return expansions()[{macro, {arguments.begin(), arguments.end()}}] = expansion;
}

void forget_expansions() { expansions().clear(); }

Constant closure_constant(TypeId type, Constant first, Constant second) {
  static auto* closures = new std::map<std::tuple<TypeId, Constant, Constant>, Constant>;
  auto [entry, is_new] = closures->try_emplace({type, first, second});
  if (is_new) entry->second = Constant::of(make_instance(type, {first.value(), second.value()}));
  return entry->second;
}

}  // namespace cofactor::vm
