# Fails unless each C, C++ or Fortran snippet of PAGE stands in a file of EXAMPLES, white space aside.

file(GLOB_RECURSE sources ${EXAMPLES}/*.c ${EXAMPLES}/*.cpp ${EXAMPLES}/*.cu ${EXAMPLES}/*.f90)
set(code "")
foreach(source ${sources})
  file(READ ${source} text)
  string(APPEND code "${text}")
endforeach()
file(READ ${PAGE} page)

# A semicolon would split CMake's lists.
foreach(text code page)
  string(REPLACE ";" "<semicolon>" ${text} "${${text}}")
endforeach()
string(REGEX REPLACE "[ \n]" "" code "${code}")

string(REGEX MATCHALL "```(c|cpp|fortran)\n[^`]*" snippets "${page}")
if(NOT snippets)
  message(FATAL_ERROR "${PAGE} has no snippets")
endif()
foreach(snippet IN LISTS snippets)
  string(REGEX REPLACE "```(c|cpp|fortran)\n|[ \n]" "" squeezed "${snippet}")
  string(FIND "${code}" "${squeezed}" position)
  if(position LESS 0)
    message(SEND_ERROR "No example holds this snippet:\n${snippet}")
  endif()
endforeach()
