# Fails if the objects of one instruction set define a symbol outside its namespace. The linker would
# keep one copy of such a function for all its callers, and that copy might not run on every processor.
execute_process(COMMAND ${NM} --demangle --defined-only --extern-only ${OBJECTS}
  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[0-9a-f]+ [TW] [^\n]+" functions "${symbols}")
if(NOT functions)
  message(FATAL_ERROR "found no functions in ${OBJECTS}")
endif()
list(FILTER functions EXCLUDE REGEX "wingbeat::cpu::${NAMESPACE}::|__clang_call_terminate")
if(functions)
  message(FATAL_ERROR "shared with other instruction sets: ${functions}")
endif()
