# Only the toolkit's headers and its nvcc are used.
find_package(CUDAToolkit 12.0 REQUIRED)
find_package(Threads REQUIRED)

include(FetchContent)

# Uses the installed package if there is one, and else the pinned release.
macro(find_or_fetch name minimum repository tag)
  FetchContent_Declare(${name} GIT_REPOSITORY "https://github.com/${repository}.git" GIT_TAG ${tag} GIT_SHALLOW ON SYSTEM)
  find_package(${name} ${minimum} CONFIG QUIET)
  if(NOT ${name}_FOUND)
    message(STATUS "${name} ${minimum} is not installed: fetching ${tag}")
    FetchContent_MakeAvailable(${name})
  endif()
endmacro()

set(FMT_INSTALL OFF)
set(INSTALL_GTEST OFF)
find_or_fetch(fmt 9 fmtlib/fmt 10.2.1)
find_or_fetch(nlohmann_json 3.11 nlohmann/json v3.11.3)
find_or_fetch(CLI11 2.1 CLIUtils/CLI11 v2.4.2)
if(REPRO_TESTS)
  find_or_fetch(GTest 1.12 google/googletest v1.14.0)
endif()
