# Compiles a target's files a folder at a time, but for those named after it. Most of the time of
# the compiler and of clang-tidy goes into library headers, which they then read once a folder.
function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${LEHMER_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    # Small folders go together.
    string(REGEX REPLACE "src/(base|math|engine|engine/choice|engine/gmp)$" core folder ${folder})
    string(REGEX REPLACE "src/(compat|kinds|kinds/.*)$" kinds folder ${folder})
    string(REGEX REPLACE "src/(diagnostics|library|queue|run)$" run folder ${folder})
    string(REGEX REPLACE "^(engine|fuzz|kernels|unit)$" suites folder ${folder})
    cmake_path(GET folder FILENAME group)
    if(NOT source IN_LIST ARGN)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()
