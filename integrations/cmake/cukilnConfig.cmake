# find_package(cukiln) gives the targets cukiln::cukiln, which is libcukiln, and cukiln::program, and the functions below.
cmake_policy(PUSH)
cmake_policy(VERSION 4.4)
get_filename_component(cukiln_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

if(NOT TARGET cukiln::program)
  add_executable(cukiln::program IMPORTED GLOBAL)
  add_library(cukiln::cukiln SHARED IMPORTED GLOBAL)
  set_target_properties(cukiln::program PROPERTIES IMPORTED_LOCATION "${cukiln_PREFIX}/bin/cukiln")
  set_target_properties(cukiln::cukiln PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${cukiln_PREFIX}/include"
                                                  IMPORTED_LOCATION "${cukiln_PREFIX}/lib/libcukiln.so.0")
  if(CMAKE_HOST_WIN32)
    set_target_properties(cukiln::program PROPERTIES IMPORTED_LOCATION "${cukiln_PREFIX}/bin/cukiln.exe")
  endif()
  if(WIN32)
    set_target_properties(cukiln::cukiln PROPERTIES IMPORTED_LOCATION "${cukiln_PREFIX}/lib/windows/cukiln.dll"
                                                    IMPORTED_IMPLIB "${cukiln_PREFIX}/lib/windows/cukiln.lib")
  endif()
endif()

# cukiln_add_kernels(NAME SOURCES file... [ARCHITECTURES number...] [OPTIONS option...])
# Link to the target NAME, and include NAME.h. Its include folders and definitions also apply to the sources.
function(cukiln_add_kernels name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "SOURCES;ARCHITECTURES;OPTIONS")
  if(given_UNPARSED_ARGUMENTS OR NOT given_SOURCES)
    message(FATAL_ERROR "Write: cukiln_add_kernels(${name} SOURCES file... [ARCHITECTURES ...] [OPTIONS ...])")
  endif()
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.kernels")
  set(library "${folder}/lib${name}.a")
  if(WIN32)
    set(library "${folder}/lib${name}.lib")
  endif()
  set(sources "")
  foreach(source IN LISTS given_SOURCES)
    get_filename_component(source "${source}" ABSOLUTE)
    list(APPEND sources "${source}")
  endforeach()
  if(DEFINED given_ARCHITECTURES)
    list(JOIN given_ARCHITECTURES "," architectures)
    list(APPEND given_OPTIONS "--arch=${architectures}")
  endif()
  set(folders "$<TARGET_PROPERTY:${name},INTERFACE_INCLUDE_DIRECTORIES>")
  set(definitions "$<TARGET_PROPERTY:${name},INTERFACE_COMPILE_DEFINITIONS>")
  add_custom_command(
    OUTPUT "${library}" "${folder}/${name}.h"
    COMMAND cukiln::program kernels ${sources} -o "${library}" -MMD -MF "${library}.d" ${given_OPTIONS}
            "-I$<JOIN:${folders},;-I>" "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>"
    DEPENDS ${sources} cukiln::program
    DEPFILE "${library}.d"
    COMMENT "Building the kernel library ${name}"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_library(${name} INTERFACE "${folder}/${name}.h")
  target_include_directories(${name} INTERFACE "${folder}")
  target_link_libraries(${name} INTERFACE "${library}" ${CMAKE_DL_LIBS} $<$<PLATFORM_ID:Linux>:pthread>)
endfunction()

# cukiln_add_bundle(NAME TARGET program DESTINATION folder-or-archive [WITH file...])
# The target NAME makes the bundle again when the program or one of the files has changed.
function(cukiln_add_bundle name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "TARGET;DESTINATION" "WITH")
  if(given_UNPARSED_ARGUMENTS OR NOT given_TARGET OR NOT given_DESTINATION)
    message(FATAL_ERROR "Write: cukiln_add_bundle(${name} TARGET program DESTINATION folder [WITH file...])")
  endif()
  set(options "")
  set(inputs "")
  foreach(path IN LISTS given_WITH)
    get_filename_component(path "${path}" ABSOLUTE)
    file(GLOB_RECURSE inside CONFIGURE_DEPENDS "${path}/*")
    list(APPEND options "--with=${path}")
    list(APPEND inputs "${path}" ${inside})
  endforeach()
  get_filename_component(destination "${given_DESTINATION}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  set(result "${destination}")
  if(NOT destination MATCHES "\\.(zip|tar\\.gz)$")
    set(result "${destination}/cukiln-data/bundle.txt")
  endif()
  add_custom_command(
    OUTPUT "${result}"
    COMMAND cukiln::program bundle "$<TARGET_FILE:${given_TARGET}>" -o "${destination}" ${options}
    DEPENDS ${given_TARGET} ${inputs}
    VERBATIM)
  add_custom_target(${name} DEPENDS "${result}")
endfunction()

cmake_policy(POP)
