# A toolchain file that builds a CUDA project for 64-bit Windows, from Linux:
#   cmake -B build --toolchain PREFIX/lib/cmake/cukiln/windows.cmake [-DCUKILN_LIBRARIES="cublas;curand"]
# Clang compiles and links everything, with MinGW's headers and libraries.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
# CMake would find ELF, since it identifies nvcc by building a Linux program. This is its word for Windows' format.
set(CMAKE_EXECUTABLE_FORMAT Unknown CACHE INTERNAL "Executable file format")
set(CUKILN_LIBRARIES "" CACHE STRING "NVIDIA's libraries that the project links, beside the runtime")
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CUKILN_LIBRARIES)
set(cukiln_DIR "${CMAKE_CURRENT_LIST_DIR}" CACHE PATH "cukiln's CMake package")
get_filename_component(cukiln_programs "${CMAKE_CURRENT_LIST_DIR}/../../../bin" ABSOLUTE)

find_program(CUKILN_CLANG NAMES $ENV{CUKILN_CLANG} clang++-22 clang++-23 clang++-24 clang++ REQUIRED)
string(REGEX REPLACE "clang\\+\\+([^/]*)$" "clang\\1" CMAKE_C_COMPILER "${CUKILN_CLANG}")
set(CMAKE_CXX_COMPILER "${CUKILN_CLANG}")
set(CMAKE_C_COMPILER_TARGET x86_64-w64-windows-gnu)
set(CMAKE_CXX_COMPILER_TARGET x86_64-w64-windows-gnu)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
find_program(CMAKE_AR x86_64-w64-mingw32-ar REQUIRED)
find_program(CMAKE_RANLIB x86_64-w64-mingw32-ranlib REQUIRED)
set(CMAKE_CUDA_COMPILER "${cukiln_programs}/cukiln-nvcc")
list(APPEND CMAKE_FIND_ROOT_PATH /usr/x86_64-w64-mingw32)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)

# This fetches NVIDIA's DLLs if need be, and makes their import libraries.
list(TRANSFORM CUKILN_LIBRARIES PREPEND -l OUTPUT_VARIABLE cukiln_options)
execute_process(COMMAND "${cukiln_programs}/cukiln" flags --libs --target x86_64-windows-gnu ${cukiln_options}
                OUTPUT_VARIABLE cukiln_options COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(cukiln_options UNIX_COMMAND "${cukiln_options}")
list(FILTER cukiln_options INCLUDE REGEX "^-L")
string(SUBSTRING "${cukiln_options}" 2 -1 CUKILN_IMPORT_LIBRARIES)

# find_package(CUDAToolkit) takes these as found. The static libraries are for MSVC alone, so DLLs stand in for them.
file(GLOB cukiln_libraries "${CUKILN_IMPORT_LIBRARIES}/*.lib")
foreach(cukiln_library IN LISTS cukiln_libraries)
  get_filename_component(cukiln_name "${cukiln_library}" NAME_WE)
  string(REGEX REPLACE "^cuda$" cuda_driver cukiln_name "${cukiln_name}")
  set(CUDA_${cukiln_name}_LIBRARY "${cukiln_library}" CACHE FILEPATH "" FORCE)
  set(CUDA_${cukiln_name}_static_LIBRARY "${cukiln_library}" CACHE FILEPATH "" FORCE)
endforeach()
set(CUDA_CUDART "${CUDA_cudart_LIBRARY}" CACHE FILEPATH "" FORCE)
set(CUDA_culibos_LIBRARY "" CACHE FILEPATH "")

foreach(cukiln_kind EXE SHARED MODULE)
  set(CMAKE_${cukiln_kind}_LINKER_FLAGS_INIT
      "-fuse-ld=lld -Qunused-arguments -static-libgcc -static-libstdc++ \"-L${CUKILN_IMPORT_LIBRARIES}\"")
endforeach()
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")
set(CMAKE_USER_MAKE_RULES_OVERRIDE_CUDA "${CMAKE_CURRENT_LIST_DIR}/windows_cuda_rules.cmake")
set(CMAKE_USER_MAKE_RULES_OVERRIDE_CXX "${CMAKE_CURRENT_LIST_DIR}/windows_cxx_rules.cmake")
