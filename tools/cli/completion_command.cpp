#include <fmt/core.h>

#include "tools/cli/command.hpp"
#include "tools/cli/terminal.hpp"

namespace cofactor::tools {
namespace {

// Everything that may follow `cofactor`, each with its --help.
std::vector<Command> completed_commands() {
  std::vector<Command> commands = all_commands();
  for (Command& command : commands)
    command.options.push_back({"--help", "", "Explain this command"});
  commands.push_back({"test", "Run Factor test files", "", {{"PATH", "FILE", "Tests"}}});
  return commands;
}

std::vector<std::string> spellings(const Option& option) {
  if (option.short_name.empty()) return {option.name};
  return {option.name, option.short_name};
}

// Drops the characters that one of the shells would take for syntax in a description.
std::string plain(std::string text) {
  std::erase_if(text, [](char c) {
    return std::string_view("'[]:\\`$\"").find(c) != std::string_view::npos;
  });
  return text;
}

// An empty reply makes bash complete file names, by `complete -o default`.
std::string bash_script() {
  std::vector<std::string> names;
  std::string cases;
  for (const Command& command : completed_commands()) {
    names.push_back(command.name);
    std::vector<std::string> flags;
    std::string positional;
    cases += fmt::format("    {})\n      case $previous in\n", command.name);
    for (const Option& option : command.options) {
      const std::string choices = join(option.choices, " ");
      if (option.positional()) {
        positional = choices;
        continue;
      }
      flags.push_back(option.name);
      if (option.value.empty()) continue;
      cases += fmt::format("        {}) words='{}' ;;\n", join(spellings(option), "|"), choices);
    }
    cases += fmt::format(
        "        *) [[ $current == -* ]] && words='{}' || words='{}' ;;\n      esac ;;\n",
        join(flags, " "), positional);
  }
  return fmt::format(R"sh(_cofactor() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD-1]}} words=
  [[ $current == = ]] && current=
  [[ $previous == = ]] && previous=${{COMP_WORDS[COMP_CWORD-2]}}
  COMPREPLY=()
  if ((COMP_CWORD == 1)); then
    compopt -o filenames -o plusdirs 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -W '{} --help --version' -- "$current"
                             compgen -f -X '!*.factor' -- "$current")
    return 0
  fi
  case ${{COMP_WORDS[1]}} in
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _cofactor cofactor
)sh",
                     join(names, " "), cases);
}

std::string zsh_script() {
  std::string commands;
  std::string cases;
  for (const Command& command : completed_commands()) {
    commands += fmt::format("\n    '{}:{}'", command.name, plain(command.summary));
    cases += fmt::format("    {}) _arguments", command.name);
    std::string positional;
    for (const Option& option : command.options) {
      std::string action = option.value == "FILE" ? "_files" : " ";
      if (!option.choices.empty()) action = "(" + join(option.choices, " ") + ")";
      const std::string value =
          option.value.empty() ? "" : ":" + plain(option.value) + ":" + action;
      if (option.positional()) {
        positional = value;
        continue;
      }
      for (const std::string& name : spellings(option)) {
        cases +=
            fmt::format(" \\\n      '{}{}[{}]{}'", option.occurs == Occurs::kAnyNumber ? "*" : "",
                        name, plain(option.help), value);
      }
    }
    cases += fmt::format(" \\\n      '*{}' ;;\n", positional);
  }
  return fmt::format(R"sh(#compdef cofactor
_cofactor() {{
  local -a subcommands=({})
  if ((CURRENT == 2)); then
    _describe command subcommands
    _files -g '*.factor'
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{}    *) _files ;;
  esac
}}
if [[ $funcstack[1] == _cofactor ]]; then _cofactor "$@"; else compdef _cofactor cofactor; fi
)sh",
                     commands, cases);
}

std::string fish_script() {
  std::string script;
  for (const Command& command : completed_commands()) {
    script += fmt::format("complete -c cofactor -n __fish_use_subcommand -a {} -d '{}'\n",
                          command.name, plain(command.summary));
    for (const Option& option : command.options) {
      if (option.positional() && option.choices.empty()) continue;
      script +=
          fmt::format("complete -c cofactor -n '__fish_seen_subcommand_from {}'", command.name);
      if (!option.positional()) script += " -l " + option.name.substr(2);
      if (!option.short_name.empty()) script += " -s " + option.short_name.substr(1);
      if (!option.value.empty()) script += option.value == "FILE" ? " -r" : " -x";
      if (!option.choices.empty()) script += " -a '" + join(option.choices, " ") + "'";
      script += " -d '" + plain(option.help) + "'\n";
    }
  }
  return script;
}

int run_completion(const Arguments& arguments) {
  const std::string shell = arguments.text("SHELL");
  Output out;
  out.write(shell == "bash" ? bash_script() : (shell == "zsh" ? zsh_script() : fish_script()));
  out.finish();
  return 0;
}

}  // namespace

Command completion_command() {
  return {"completion",
          "Print a shell's completion script",
          "Add one of these to the shell's start-up file:\n"
          "  source <(cofactor completion bash)\n"
          "  source <(cofactor completion zsh)\n"
          "  cofactor completion fish | source",
          {{"SHELL", "SHELL", "The shell", Occurs::kRequired, {"bash", "zsh", "fish"}}},
          run_completion};
}

}  // namespace cofactor::tools
