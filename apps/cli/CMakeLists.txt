# The wingbeat program. A command (commands/) reads its arguments/, opens its files/, runs a
# transform (compute/), looks for peaks (analysis/), and prints and draws a report/.
if(NOT TARGET wingbeat_formats)
  return()
endif()
find_package(nlohmann_json REQUIRED)

# Most of a file's time goes to the standard headers, so each of these two lists compiles as one
# file. Only the first, whose loops visit every bin, repays the optimiser.
add_library(wingbeat_cli_loops OBJECT
  analysis/answers.cpp analysis/peaks.cpp analysis/power_peaks.cpp analysis/sinusoids.cpp
  analysis/spectrum.cpp analysis/steady_tones.cpp commands/spectrogram.cpp compute/segments.cpp
  report/figure.cpp report/terminal_plot.cpp)
add_library(wingbeat_cli_parts OBJECT
  arguments/command.cpp arguments/flags.cpp arguments/help.cpp arguments/measure.cpp
  arguments/parser.cpp arguments/questions.cpp
  files/input.cpp files/outputs.cpp
  compute/giant.cpp compute/memory.cpp compute/transform.cpp compute/workers.cpp
  report/answer_tables.cpp report/console.cpp report/json.cpp report/report.cpp report/units.cpp
  commands/completion.cpp
  commands/convolve.cpp
  commands/dct.cpp
  commands/devices.cpp
  commands/explain.cpp
  commands/fft.cpp
  commands/info.cpp
  commands/manual.cpp
  commands/psd.cpp
  commands/run.cpp
  commands/spectrum.cpp
  commands/warm.cpp)
target_compile_options(wingbeat_cli_loops PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_options(wingbeat_cli_parts PUBLIC $<$<CONFIG:Release>:-O0>)
target_link_libraries(wingbeat_cli_loops PUBLIC wingbeat::wingbeat wingbeat_formats wingbeat_system)
target_link_libraries(wingbeat_cli_parts PUBLIC wingbeat_cli_loops nlohmann_json::nlohmann_json)

add_executable(wingbeat_cli main.cpp)
set_target_properties(wingbeat_cli PROPERTIES OUTPUT_NAME wingbeat)
target_link_libraries(wingbeat_cli PRIVATE wingbeat_cli_parts wingbeat_cli_loops)
add_dependencies(wingbeat_cli wingbeat_modules wingbeat_fftw3 wingbeat_cufft_as_11 wingbeat_cufft_as_12)
if(TARGET wingbeat_fftw3_mpi)
  add_dependencies(wingbeat_cli wingbeat_fftw3_mpi)
endif()

# A program of its own, so that wingbeat runs where MPI does not.
if(TARGET wingbeat_mpi)
  add_executable(wingbeat-mpi mpi_main.cpp)
  target_link_libraries(wingbeat-mpi PRIVATE wingbeat_cli_parts wingbeat_cli_loops wingbeat::mpi)
else()
  wingbeat_left_out("wingbeat-mpi" "it needs libwingbeat_mpi")
endif()

if(TARGET wingbeat_plot)
  wingbeat_module(cairo report/plot_module.cpp wingbeat_plot)
endif()

# The program writes its own manual page and completions.
if(NOT CMAKE_CROSSCOMPILING)
  set(share ${PROJECT_BINARY_DIR}/share)
  function(wingbeat_generate file)
    get_filename_component(folder ${file} DIRECTORY)
    file(MAKE_DIRECTORY ${share}/${folder})
    add_custom_command(OUTPUT ${share}/${file}
      COMMAND wingbeat_cli ${ARGN} > ${share}/${file} DEPENDS wingbeat_cli VERBATIM)
    target_sources(wingbeat_manual PRIVATE ${share}/${file})
    install(FILES ${share}/${file} DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder}
      COMPONENT programs OPTIONAL)
  endfunction()
  add_custom_target(wingbeat_manual ALL)
  wingbeat_generate(man/man1/wingbeat.1 manual)
  wingbeat_generate(bash-completion/completions/wingbeat completion bash)
  wingbeat_generate(zsh/site-functions/_wingbeat completion zsh)
  wingbeat_generate(fish/vendor_completions.d/wingbeat.fish completion fish)
endif()
