set(bookkeeping
  budget.cpp crew.cpp endpoint.cpp explain.cpp file.cpp giant.cpp gpu_worker.cpp job.cpp journal.cpp
  pipeline.cpp schedule.cpp search.cpp tile.cpp transfer.cpp work_folder.cpp worker.cpp)
wingbeat_layer(wingbeat_giant ${bookkeeping} operators.cpp)

# Only the file that visits every element repays a long compile.
set_source_files_properties(${bookkeeping} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
