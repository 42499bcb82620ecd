# CTest reads this each time it starts: one test for each case and variant that the program lists.
# It keeps to old commands, for the CTest of an old server.
get_filename_component(libexec "${CMAKE_CURRENT_LIST_FILE}" PATH)
execute_process(COMMAND "${libexec}/../bin/cublas-repro" list --names
  OUTPUT_VARIABLE lines RESULT_VARIABLE status OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "bin/cublas-repro does not run (${status}). Build it first.")
endif()
string(REPLACE "\n" ";" lines "${lines}")
foreach(line ${lines})
  string(REPLACE " " ";" labels "${line}")
  list(GET labels 0 name)
  list(REMOVE_AT labels 0)
  add_test("${name}" "${libexec}/ctest-step" run "${name}")
  # Each trial has its own time-out.
  set_tests_properties("${name}" PROPERTIES LABELS "repro;${labels}" SKIP_RETURN_CODE 77 RESOURCE_LOCK gpu TIMEOUT 86400)
endforeach()
