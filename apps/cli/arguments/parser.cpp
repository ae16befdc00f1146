#include <getopt.h>

#include <algorithm>

#include "cli/arguments/command.hpp"
#include "cli/arguments/flags.hpp"

namespace wingbeat::cli {
namespace {

void check_operands(const Command& command, const std::vector<std::string>& operands) {
  const std::string_view form = command.operands;
  const std::size_t space = form.find(' ');
  const std::size_t named = form.empty() ? 0 : space == std::string_view::npos ? 1 : 2;
  if (operands.size() < named && !form.starts_with('[')) {
    const std::string_view rest = operands.empty() ? form : form.substr(space + 1);
    throw UsageError("{} needs a {}", command.name, rest.substr(0, rest.find_first_of(". ")));
  }
  const std::size_t most = form.ends_with("...") ? operands.size() : named;
  if (operands.size() > most) {
    throw UsageError("{} takes {}, so {} is too many", command.name,
                     most == 0   ? "only flags"
                     : most == 1 ? "one operand"
                                 : "two operands",
                     formats::quote(operands[most]));
  }
}

}  // namespace

Arguments parse_arguments(const Command& command, int count, char** words) {
  constexpr int operand = 1;
  constexpr int first_long = 256;
  const Flags flags = command.flags();
  std::vector<std::string> names;
  std::vector<option> options;
  std::string letters = "-:";
  names.reserve(flags.size());
  for (const Flag* flag : flags) {
    const int code =
        flag->letter != '\0' ? flag->letter : first_long + static_cast<int>(names.size());
    options.push_back({names.emplace_back(flag->name).c_str(),
                       flag->value.empty() ? no_argument : required_argument, nullptr, code});
    if (flag->letter != '\0') letters += text("{}{}", flag->letter, flag->value.empty() ? "" : ":");
  }
  options.push_back({});

  Arguments arguments;
  for (;;) {
    const std::string_view word = optind < count ? words[optind] : "";
    const int code = ::getopt_long(count, words, letters.c_str(), options.data(), nullptr);
    if (code < 0) break;
    if (code == operand) {
      arguments.operands.emplace_back(optarg);
      continue;
    }
    const auto index = static_cast<std::size_t>(
        std::ranges::find(options, code == ':' ? optopt : code, &option::val) - options.begin());
    // An abbreviation would change its meaning when a flag is added.
    if (index >= flags.size() ||
        (word.starts_with("--") && word.substr(2, word.find('=') - 2) != names[index])) {
      throw UsageError("{} has no flag {}", command.name, formats::quote(word));
    }
    arguments.add(*flags[index], code == ':' || optarg == nullptr ? "" : optarg);
  }
  arguments.operands.insert(arguments.operands.end(), words + optind, words + count);
  if (!arguments.has(flag::help)) check_operands(command, arguments.operands);
  return arguments;
}

}  // namespace wingbeat::cli
