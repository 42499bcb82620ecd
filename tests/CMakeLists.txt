set(sim_folder "${PROJECT_BINARY_DIR}/sim")
add_subdirectory(sim)

find_package(rapidcheck CONFIG REQUIRED)

file(GLOB test_sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
add_executable(suite-tests ${test_sources})
target_link_libraries(suite-tests PRIVATE project_headers GTest::gmock_main nlohmann_json::nlohmann_json rapidcheck)
# They only start programs and read what those print, so optimising them would just slow the build.
target_compile_options(suite-tests PRIVATE -O0)
target_compile_definitions(suite-tests PRIVATE
  PROGRAM="$<TARGET_FILE:cublas-repro>" SIM_LIBRARIES="${sim_folder}"
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}" NVCC="${CUDAToolkit_NVCC_EXECUTABLE}")
set_target_properties(suite-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(suite-tests cublas-repro sim)

# Suites named Real* need the toolkits that scripts/test fetches.
include(GoogleTest)
gtest_discover_tests(suite-tests DISCOVERY_MODE PRE_TEST TEST_FILTER "-Real*" PROPERTIES LABELS own TIMEOUT 600)
gtest_discover_tests(suite-tests DISCOVERY_MODE PRE_TEST TEST_FILTER "Real*" PROPERTIES LABELS real TIMEOUT 600)
