#pragma once

#include <sys/wait.h>
#include <unistd.h>

namespace wingbeat::test {

/// Whether `action` returns true in a forked child, within a minute.
template <class Action>
bool holds_in_child(const Action& action) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    try {
      _exit(action() ? 0 : 1);
    } catch (...) {
      _exit(2);
    }
  }
  int status = -1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace wingbeat::test
