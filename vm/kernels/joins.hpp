// Where two paths meet: after a conditional, or at the head of a loop.
//
// Whatever differs between them becomes a C variable, which each path sets before it arrives.
// Numbers share one variable of their common sort, objects of one type are joined slot by slot, and
// values that have no common form become a choice, with a variable for its tag.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "vm/kernels/integer_widths.hpp"
#include "vm/kernels/terms.hpp"

namespace cofactor::vm::kernels {

// For each of some choices, by its variable, the tags that it may have.
using TagSets = std::map<std::string, std::set<int>>;

class Join {
 public:
  // Until it is widened, it holds just that path's state.
  Join(Names& names, State first);

  const State& state() const { return state_; }
  // Makes room for the path too. Gives false, and changes nothing, if there is room already.
  bool widen(const State& path, Meeting meeting);
  // C that declares the variables.
  std::vector<std::string> declarations() const;
  // C that sets them all at once, on a path that there is room for.
  std::vector<std::string> assignments(const State& path) const;
  // What the path leaves in those variables that are tags.
  TagSets tags_from(const State& path) const;

 private:
  Names* names_;
  int number_;
  State state_;
};

// The same state, less the objects that nothing on its stacks leads to.
State without_garbage(Names& names, const State& state);

}  // namespace cofactor::vm::kernels
