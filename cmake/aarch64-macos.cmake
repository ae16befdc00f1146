# A toolchain file: builds for macOS on Arm with the clang and the headers of PyPI's ziglang, whose
# python-zig must be on the path.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
# Without optimisation, zig would call a sanitizer that it does not link.
set(CMAKE_C_COMPILER python-zig cc -target aarch64-macos -fno-sanitize=undefined)
set(CMAKE_CXX_COMPILER python-zig c++ -target aarch64-macos -fno-sanitize=undefined)
set(CMAKE_FIND_ROOT_PATH /nonexistent)
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
foreach(language C CXX)
  set(CMAKE_${language}_ARCHIVE_CREATE "python-zig ar qcs --format=darwin <TARGET> <OBJECTS>")
  set(CMAKE_${language}_ARCHIVE_FINISH "")
endforeach()
# CMake asks for this tool, and does not run it unless an installation must be changed.
set(CMAKE_INSTALL_NAME_TOOL llvm-install-name-tool CACHE STRING "")
# zig compiles its libc++ once for each level of optimisation. CMake's trials then share ours.
set(CMAKE_CXX_FLAGS_INIT -O2)
