#include "cli/arguments/command.hpp"
#include "cli/report/console.hpp"

namespace wingbeat::cli {
namespace {

/// The words that may follow a flag: its choices, or some that are likely.
std::string_view suggestions(const Flag& flag) {
  if (flag.name == "device") return "cpu cuda hip opencl auto";
  if (flag.name == "dtype") return "uint8 int8 int16 int32 float32 float64 complex64 complex128";
  return flag.choices;
}

std::string_view operand_words(const Command& command) {
  return command.operands == "SHELL" ? "bash zsh fish" : "";
}

bool takes_files(const Command& command) {
  return command.operands.find("FILE") != std::string_view::npos;
}

/// `plain` with a backslash before each of `special`.
std::string escaped(std::string_view plain, std::string_view special) {
  std::string out;
  for (const char c : plain) {
    if (special.find(c) != std::string_view::npos) out += '\\';
    out += c;
  }
  return out;
}

std::string bash_script() {
  std::string names;
  std::string cases;
  for (const Command& command : commands()) {
    names += text("{} ", command.name);
    std::string flags;
    cases += text("    {})\n      case $previous in\n", command.name);
    for (const Flag* flag : command.flags()) {
      flags += text("--{} ", flag->name);
      if (flag->value.empty()) continue;
      cases += text("        --{}{}) {} ;;\n", flag->name,
                    flag->letter != '\0' ? text("|-{}", flag->letter) : "",
                    flag->value == "FILE" ? "files=1" : text("words='{}'", suggestions(*flag)));
    }
    cases +=
        text("        *) if [[ $current == -* ]]; then words='{}'; else {}; fi ;;\n      esac ;;\n",
             flags, takes_files(command) ? "files=1" : text("words='{}'", operand_words(command)));
  }
  return text(R"(_wingbeat() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD-1]}} words= files= word
  if ((COMP_CWORD == 1)); then
    words='{}--help --version'
  else case ${{COMP_WORDS[1]}} in
{}  esac fi
  COMPREPLY=()
  for word in $words; do [[ $word == "$current"* ]] && COMPREPLY+=("$word"); done
  if [[ $files ]]; then compopt -o default 2>/dev/null; fi
  return 0
}}
complete -F _wingbeat wingbeat
)",
              names, cases);
}

std::string zsh_script() {
  std::string names;
  std::string cases;
  for (const Command& command : commands()) {
    names += text("    \"{}:{}\"\n", command.name, command.summary);
    cases += text("    {}) _arguments -S", command.name);
    for (const Flag* flag : command.flags()) {
      const std::string action = flag->value == "FILE"        ? "_files"
                                 : suggestions(*flag).empty() ? " "
                                                              : text("({})", suggestions(*flag));
      const std::string rest = text("[{}]{}", escaped(flag->help, "[]\"$`"),
                                    flag->value.empty() ? "" : text(":{}:{}", flag->name, action));
      cases += text(" \\\n      \"{}--{}{}\"", flag->repeats ? "*" : "", flag->name, rest);
      if (flag->letter != '\0') cases += text(" \\\n      \"-{}{}\"", flag->letter, rest);
    }
    cases += text(" \\\n      '*:operand:{}' ;;\n",
                  takes_files(command) ? "_files" : text("({})", operand_words(command)));
  }
  return text(R"(#compdef wingbeat
_wingbeat() {{
  local -a names=(
{}  )
  if ((CURRENT == 2)); then _describe command names; return; fi
  shift words
  ((CURRENT--))
  case $words[1] in
{}  esac
}}
if [[ $funcstack[1] == _wingbeat ]]; then _wingbeat "$@"; else compdef _wingbeat wingbeat; fi
)",
              names, cases);
}

std::string fish_script() {
  std::string out = "complete -c wingbeat -f\n";
  for (const Command& command : commands()) {
    out += text("complete -c wingbeat -n __fish_use_subcommand -a {} -d '{}'\n", command.name,
                escaped(command.summary, "'\\"));
    const auto start =
        text("complete -c wingbeat -n '__fish_seen_subcommand_from {}'", command.name);
    out += start + (takes_files(command) ? " -F\n" : text(" -a '{}'\n", operand_words(command)));
    for (const Flag* flag : command.flags()) {
      out += text("{} -l {}{}{} -d '{}'\n", start, flag->name,
                  flag->letter != '\0' ? text(" -s {}", flag->letter) : "",
                  flag->value.empty()     ? ""
                  : flag->value == "FILE" ? " -r -F"
                                          : text(" -x -a '{}'", suggestions(*flag)),
                  escaped(flag->help, "'\\"));
    }
  }
  return out;
}

void run_completion(const Arguments& arguments) {
  const std::string& shell = arguments.operands.front();
  if (!formats::is_one_of(shell, "bash zsh fish")) {
    throw UsageError("{} is not one of: bash zsh fish", formats::quote(shell));
  }
  print(shell == "bash" ? bash_script() : shell == "zsh" ? zsh_script() : fish_script());
}

}  // namespace

Command completion_command() {
  return {.name = "completion",
          .summary = "Print the completion script for bash, zsh or fish",
          .operands = "SHELL",
          .details = "An installation puts these scripts where the shells look for them.",
          .groups = {},
          .examples = {{"source <(wingbeat completion bash)", "Complete in the current shell."}},
          .run = run_completion};
}

}  // namespace wingbeat::cli
