enable_language(C)
set(CMAKE_C_STANDARD 99)
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wpedantic;-Wshadow>"
                    "$<$<AND:$<COMPILE_LANGUAGE:C>,$<BOOL:${LEHMER_WERROR}>>:-Werror>")

# One program in C, linked twice: with liblehmer, and with its objects on the emulator.
add_library(library_suite OBJECT calls_test.c threads.c)
target_include_directories(library_suite PRIVATE ${PROJECT_SOURCE_DIR}/include)
add_executable(library_tests)
target_link_libraries(library_tests PRIVATE library_suite lehmer_library ${CMAKE_DL_LIBS})
add_executable(emulated_library_tests)
target_link_libraries(emulated_library_tests
  PRIVATE library_suite lehmer_host lehmer_emulated_gpu ${CMAKE_DL_LIBS})

foreach(case arguments tests cancellation threads)
  add_test(NAME library:${case} COMMAND library_tests ${case} gmp 756839)
endforeach()
add_test(NAME library:leaks COMMAND library_tests leaks gmp 521)
# The fused engine has one length for this exponent, so none needs timing.
foreach(case arithmetic cancellation glitch devices)
  add_test(NAME library:${case}/fused COMMAND emulated_library_tests ${case} fused 30011)
endforeach()
foreach(case tests threads leaks)
  add_test(NAME library:${case}/cufft COMMAND emulated_library_tests ${case} cufft 521)
endforeach()

# For the compiler's warnings and clang-tidy; test_installed.py builds it as a user does.
add_library(example_ll OBJECT ${PROJECT_SOURCE_DIR}/examples/ll.c)
target_link_libraries(example_ll PRIVATE lehmer_library)

function(add_script_test name)
  add_test(NAME library:${name}
    COMMAND ${ARGN} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py --verbose)
  set_tests_properties(library:${name} PROPERTIES TIMEOUT 900
    ENVIRONMENT "LEHMER_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_BINARY_DIR}/python")
endfunction()
add_script_test(installed Python3::Interpreter)
if(LEHMER_PYTHON)
  get_directory_property(its_python DIRECTORY ${PROJECT_SOURCE_DIR}/python DEFINITION Python_EXECUTABLE)
  add_script_test(python ${its_python})
endif()
if(LEHMER_OCTAVE)
  add_script_test(octave Python3::Interpreter)
endif()
