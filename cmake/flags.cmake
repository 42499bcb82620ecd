add_library(project_headers INTERFACE)
target_include_directories(project_headers INTERFACE "${PROJECT_SOURCE_DIR}")
target_include_directories(project_headers SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_options(project_headers INTERFACE
  -Wall -Wextra -Wshadow $<$<BOOL:${REPRO_WERROR}>:-Werror> "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=")
# GCC 12 reports overlaps in std::string's own code (GCC bug 105329).
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12")
  target_compile_options(project_headers INTERFACE -Wno-restrict)
endif()

add_library(project_flags INTERFACE)
target_link_libraries(project_flags INTERFACE project_headers)
if(REPRO_SANITIZE)
  target_compile_options(project_flags INTERFACE -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_definitions(project_flags INTERFACE _GLIBCXX_ASSERTIONS)
  target_link_options(project_flags INTERFACE -fsanitize=address,undefined)
endif()
