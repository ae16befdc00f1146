#include "emulator/fiber.hpp"

#if defined(__x86_64__)

// swapcontext makes a system call for each switch, which would take most of the emulator's time.
extern "C" void wingbeat_switch_stacks(void** suspended, void* resumed);
asm(R"(
  .pushsection .text
  .type wingbeat_switch_stacks, @function
wingbeat_switch_stacks:
  .irp register, rbp, rbx, r12, r13, r14, r15
  pushq %\register
  .endr
  movq %rsp, (%rdi)
  movq %rsi, %rsp
  .irp register, r15, r14, r13, r12, rbx, rbp
  popq %\register
  .endr
  ret
  .popsection
)");

namespace wingbeat::emulator {

void Fiber::start(std::byte* stack, std::size_t bytes, void (*body)()) {
  // From the top: no return address for `body`, then `body`, then the six saved registers.
  auto** top = reinterpret_cast<void**>(stack + bytes);
  top[-1] = nullptr;
  top[-2] = reinterpret_cast<void*>(body);
  stack_pointer_ = static_cast<void*>(top - 8);
}

void Fiber::switch_to(Fiber& other) {
  wingbeat_switch_stacks(&stack_pointer_, other.stack_pointer_);
}

}  // namespace wingbeat::emulator

#else

namespace wingbeat::emulator {

void Fiber::start(std::byte* stack, std::size_t bytes, void (*body)()) {
  getcontext(&context_);
  context_.uc_stack.ss_sp = stack;
  context_.uc_stack.ss_size = bytes;
  makecontext(&context_, body, 0);
}

void Fiber::switch_to(Fiber& other) { swapcontext(&context_, &other.context_); }

}  // namespace wingbeat::emulator

#endif
