cmake_minimum_required(VERSION 3.22)
project(cukiln VERSION 0.1.0 LANGUAGES CXX)

option(CUKILN_WERROR "Treat compiler warnings as errors" OFF)
option(CUKILN_TESTS "Build the unit tests and benchmarks" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bin")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_library(ZSTD_LIBRARY libzstd.a REQUIRED)
find_library(MINIZIP_LIBRARY libminizip.a REQUIRED)
find_library(ZLIB_LIBRARY libz.a REQUIRED)
find_library(NETTLE_LIBRARY libnettle.a REQUIRED)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-missing-field-initializers
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict> # GCC 12 reports std::string's operator+ (its bug 105329).
                    $<$<BOOL:${CUKILN_WERROR}>:-Werror>)

file(GLOB_RECURSE all_sources CONFIGURE_DEPENDS src/*)
file(GLOB_RECURSE overlay_files CONFIGURE_DEPENDS overlay/*)
add_custom_command(
  OUTPUT build_id.cpp
  COMMAND "${CMAKE_COMMAND}" "-DSOURCE_DIR=${PROJECT_SOURCE_DIR}" "-DOUTPUT=${PROJECT_BINARY_DIR}/build_id.cpp"
          "-DVERSION=${PROJECT_VERSION}" -P "${PROJECT_SOURCE_DIR}/cmake/write_build_id.cmake"
  DEPENDS ${all_sources} ${overlay_files}
  VERBATIM)

# Generated code comes from the files in a templates/ folder. Each becomes a string named after it.
# The overlay becomes a list of names and texts.
set(template_files ${all_sources})
list(FILTER template_files INCLUDE REGEX "/templates/[^/]*$")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${template_files} ${overlay_files})
set(template_strings "")
foreach(template IN LISTS template_files)
  get_filename_component(name "${template}" NAME_WE)
  file(READ "${template}" text)
  string(APPEND template_strings "inline constexpr std::string_view ${name} = R\"template(${text})template\";\n")
endforeach()
string(APPEND template_strings "inline const std::initializer_list<std::pair<const char*, const char*>> overlay{\n")
foreach(header IN LISTS overlay_files)
  file(RELATIVE_PATH name "${PROJECT_SOURCE_DIR}/overlay" "${header}")
  file(READ "${header}" text)
  string(APPEND template_strings "{\"${name}\", R\"template(${text})template\"},\n")
endforeach()
string(APPEND template_strings "};\n")
file(CONFIGURE OUTPUT generated/templates.hpp @ONLY
     CONTENT "#pragma once\n#include <string_view>\n#include <utility>\nnamespace cukiln::templates {\n@template_strings@}\n")

set(library_sources ${all_sources})
list(FILTER library_sources INCLUDE REGEX "\\.cpp$")
list(FILTER library_sources EXCLUDE REGEX "/cli/main[^/]*$")
add_library(cukiln_core STATIC ${library_sources} build_id.cpp)
target_include_directories(cukiln_core PUBLIC src)
target_include_directories(cukiln_core SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}" "${PROJECT_BINARY_DIR}/generated")
target_link_libraries(cukiln_core PUBLIC fmt::fmt-header-only Threads::Threads
                      PRIVATE nlohmann_json::nlohmann_json CLI11::CLI11 "${ZSTD_LIBRARY}" "${MINIZIP_LIBRARY}"
                              "${ZLIB_LIBRARY}" "${NETTLE_LIBRARY}")

add_executable(cukiln src/cli/main.cpp)
add_executable(cukiln-nvcc src/cli/main_nvcc.cpp)
foreach(program cukiln cukiln-nvcc)
  # Static, so that it starts in under a millisecond and can be copied to any Linux machine.
  target_link_libraries(${program} PRIVATE cukiln_core -static)
endforeach()
install(TARGETS cukiln cukiln-nvcc)

if(CUKILN_TESTS)
  add_subdirectory(tests/unit)
  add_executable(slice-speed bench/slice_speed.cpp)
  target_link_libraries(slice-speed PRIVATE cukiln_core)
endif()
