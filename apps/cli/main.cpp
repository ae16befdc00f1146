#include <cstdio>
#include <new>

#include <wingbeat/types.hpp>

#include "cli/arguments/command.hpp"
#include "cli/arguments/flags.hpp"
#include "cli/arguments/help.hpp"
#include "cli/report/console.hpp"
#include "system/standard_streams.hpp"

namespace wingbeat::cli {
namespace {

constexpr int exit_failed = 1;
constexpr int exit_usage = 2;

const Command& find_command(const std::string& name) {
  for (const Command& command : commands()) {
    if (command.name == name) return command;
  }
  throw UsageError("{} is not a command; for a file, try 'wingbeat spectrum FILE'",
                   formats::quote(name));
}

/// Sets `help_line` to the command that explains a usage error.
void dispatch(int count, char** words, std::string& help_line) {
  if (std::string_view(words[0]) == "--version") {
    print(text("wingbeat {}\n", version()));
  } else if (formats::is_one_of(words[0], "--help -h help")) {
    print(count > 1 ? command_help(find_command(words[1])) : program_help());
  } else {
    const Command& command = find_command(words[0]);
    help_line = text("wingbeat {} --help", command.name);
    const Arguments arguments = parse_arguments(command, count, words);
    if (arguments.has(flag::help)) {
      print(command_help(command));
    } else {
      command.run(arguments);
    }
  }
}

int run_and_report(int count, char** words) {
  if (count <= 0) {
    std::fputs(program_help().c_str(), stderr);
    return exit_usage;
  }
  std::string help_line = "wingbeat --help";
  try {
    dispatch(count, words, help_line);
    return 0;
  } catch (const UsageError& error) {
    complain(text("{} (see '{}')", error.what(), help_line));
    return exit_usage;
  } catch (const std::bad_alloc&) {
    complain("there is no memory left");
  } catch (const std::exception& error) {
    complain(error.what());
  }
  return exit_failed;
}

}  // namespace
}  // namespace wingbeat::cli

int main(int argc, char** argv) {
  wingbeat::system::reserve_standard_descriptors();
  return wingbeat::cli::run_and_report(argc - 1, argv + 1);
}
