cmake_minimum_required(VERSION 4.4)
project(cukiln VERSION 0.1.0 DESCRIPTION "Builds CUDA code, and gets it onto other machines" LANGUAGES C CXX)

option(CUKILN_TESTS "Build the unit tests and benchmarks" OFF)

# conda-forge's cross-compiler for Windows is a release behind.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16
   AND NOT (WIN32 AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 15))
  message(FATAL_ERROR "Building cukiln takes GCC 16, or 15 for Windows, and ${CMAKE_CXX_COMPILER} is "
                      "${CMAKE_CXX_COMPILER_VERSION}. Name another in CXX.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON) # libcukiln takes what it needs from the same objects as the programs.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bin")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_C_FLAGS_RELEASE "-O2")

# A file whose name ends in _posix, _linux or _windows is built for that system alone.
if(WIN32)
  include(cmake/libraries_windows.cmake)
  set(other_systems "_(posix|linux)\\.[a-z]+$")
else()
  include(cmake/libraries_posix.cmake)
  set(other_systems "_windows\\.[a-z]+$")
endif()

add_compile_options($<$<NOT:$<BOOL:${WIN32}>>:-ffunction-sections> -Wall -Wextra -Wpedantic -Wshadow -Wconversion
                    -Wno-missing-field-initializers
                    # GCC reports sound calls inside std::vector, depending on what it inlines.
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-free-nonheap-object>)

file(GLOB_RECURSE all_sources CONFIGURE_DEPENDS src/*)
file(GLOB_RECURSE overlay_files CONFIGURE_DEPENDS overlay/*)
add_custom_command(
  OUTPUT build_id.cpp
  COMMAND "${CMAKE_COMMAND}" "-DSOURCE_DIR=${PROJECT_SOURCE_DIR}" "-DOUTPUT=${PROJECT_BINARY_DIR}/build_id.cpp"
          "-DVERSION=${PROJECT_VERSION}" -P "${PROJECT_SOURCE_DIR}/cmake/write_build_id.cmake"
  DEPENDS ${all_sources} ${overlay_files}
  VERBATIM)

# Generated code comes from the files in a templates/ folder. Each becomes a string named after it.
# So does the C that goes into every kernel library. The overlay becomes a list of names and texts.
file(GLOB runtime_files CONFIGURE_DEPENDS runtime/c/* runtime/include/cukiln/types.h runtime/include/cukiln/gpu.h)
set(template_files ${all_sources})
list(FILTER template_files INCLUDE REGEX "/templates/[^/]*$")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${template_files} ${runtime_files} ${overlay_files})
set(template_strings "")
foreach(template IN LISTS template_files)
  cmake_path(GET template STEM name)
  file(READ "${template}" text)
  string(APPEND template_strings "inline constexpr std::string_view ${name} = R\"template(${text})template\";\n")
endforeach()
foreach(part IN LISTS runtime_files)
  cmake_path(GET part FILENAME name)
  string(MAKE_C_IDENTIFIER "runtime_${name}" name)
  file(READ "${part}" text)
  string(APPEND template_strings "inline constexpr std::string_view ${name} = R\"template(${text})template\";\n")
endforeach()
string(APPEND template_strings "inline const std::initializer_list<std::pair<const char*, const char*>> overlay{\n")
foreach(header IN LISTS overlay_files)
  cmake_path(RELATIVE_PATH header BASE_DIRECTORY "${PROJECT_SOURCE_DIR}/overlay" OUTPUT_VARIABLE name)
  file(READ "${header}" text)
  string(APPEND template_strings "{\"${name}\", R\"template(${text})template\"},\n")
endforeach()
string(APPEND template_strings "};\n")
file(CONFIGURE OUTPUT generated/templates.hpp @ONLY
     CONTENT "#pragma once\n#include <string_view>\n#include <utility>\nnamespace cukiln::templates {\n@template_strings@}\n")

# cukiln carries this object, so that it writes Windows kernel libraries on machines with no compiler for Windows.
find_program(MINGW_C_COMPILER NAMES x86_64-w64-mingw32-gcc-posix x86_64-w64-mingw32-gcc REQUIRED)
add_custom_command(
  OUTPUT generated/windows_object_bytes.hpp
  COMMAND "${MINGW_C_COMPILER}" -std=c99 -O2 -Wall -Wextra -ffreestanding -fno-ident -mcmodel=small -c
          "${PROJECT_SOURCE_DIR}/runtime/c/windows_object.c" -o windows_object.obj
  COMMAND "${CMAKE_COMMAND}" -DINPUT=windows_object.obj -DNAME=windows_object_bytes
          -DOUTPUT=generated/windows_object_bytes.hpp -P "${PROJECT_SOURCE_DIR}/cmake/write_bytes.cmake"
  DEPENDS ${runtime_files}
  VERBATIM)
add_custom_target(generated_headers DEPENDS generated/windows_object_bytes.hpp)

set(library_sources ${all_sources})
list(FILTER library_sources INCLUDE REGEX "\\.cpp$")
list(FILTER library_sources EXCLUDE REGEX "/cli/main[^/]*$")
list(FILTER library_sources EXCLUDE REGEX "${other_systems}")
# Each folder is compiled as one file, which halves the time.
foreach(source IN LISTS library_sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  # The macros of windows.h would reach the others, and the rest need libraries that only some programs link.
  if(NOT source MATCHES "(_windows|/zip|/sha256_posix|/library_posix)\\.cpp$")
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${name}")
  endif()
endforeach()
set(base_sources ${library_sources})
list(FILTER base_sources INCLUDE REGEX "/src/(support|cache)/[^/]*$")
list(REMOVE_ITEM library_sources ${base_sources})
add_library(cukiln_base STATIC ${base_sources} build_id.cpp)
target_include_directories(cukiln_base PUBLIC src)
target_link_libraries(cukiln_base PUBLIC base_libraries)
add_library(cukiln_core STATIC ${library_sources})
target_include_directories(cukiln_core SYSTEM PRIVATE "${PROJECT_BINARY_DIR}/generated")
target_link_libraries(cukiln_core PUBLIC cukiln_base program_libraries)
set_target_properties(cukiln_base cukiln_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)

target_precompile_headers(cukiln_base PRIVATE <algorithm> <array> <atomic> <charconv> <deque> <filesystem> <format>
                          <functional> <map> <mutex> <optional> <ranges> <set> <span> <thread> <unordered_map> <unordered_set>)
target_precompile_headers(cukiln_core REUSE_FROM cukiln_base)
add_dependencies(cukiln_core generated_headers)

add_executable(cukiln src/cli/main.cpp)
add_executable(cukiln-nvcc src/cli/main_nvcc.cpp)
foreach(program cukiln cukiln-nvcc)
  # Static, so that it starts in under a millisecond and can be copied to any Linux machine.
  target_link_libraries(${program} PRIVATE cukiln_core -static)
  target_sources(${program} PRIVATE $<$<BOOL:${WIN32}>:${PROJECT_SOURCE_DIR}/src/cli/manifest_windows.rc>)
endforeach()
if(NOT WIN32)
  add_executable(cukiln-worker src/cli/main_worker.cpp)
  target_link_libraries(cukiln-worker PRIVATE cukiln_core -static)
  add_executable(prepare src/cli/main_prepare.cpp)
  target_link_libraries(prepare PRIVATE cukiln_core -s -static-libstdc++ -static-libgcc)
  set_target_properties(prepare PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/libexec/cukiln")
endif()
add_subdirectory(runtime)
include(cmake/install.cmake)

if(WIN32)
  add_executable(stand-in EXCLUDE_FROM_ALL tests/stand_in_windows.cpp)
  target_link_libraries(stand-in PRIVATE cukiln_base program_libraries -static)
elseif(CUKILN_TESTS)
  add_subdirectory(tests/unit)
  add_subdirectory(tests/runtime)
  add_executable(preprocess-both tests/preprocess_both.cpp)
  target_link_libraries(preprocess-both PRIVATE cukiln_core -static)
  add_executable(slice-speed bench/slice_speed.cpp)
  target_link_libraries(slice-speed PRIVATE cukiln_core)
endif()
