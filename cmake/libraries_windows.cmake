# Defines base_libraries, for src/support and src/cache, and program_libraries, for the rest.
enable_language(RC)
set(CUKILN_LIBRARY_SOURCES "${PROJECT_SOURCE_DIR}/build/sources" CACHE PATH "Holds the sources of libzstd, lz4 and minizip")
find_library(ZLIB_LIBRARY libz.a REQUIRED)

# These are headers alone, and the same for every system. The folder that they are in also has Linux's own.
set(headers "${PROJECT_BINARY_DIR}/include")
file(MAKE_DIRECTORY "${headers}")
foreach(name nlohmann CLI xxhash.h)
  find_file(${name}_PATH ${name} PATHS /usr/include /usr/local/include NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  file(CREATE_LINK "${${name}_PATH}" "${headers}/${name}" SYMBOLIC)
endforeach()
foreach(name zlib.h zconf.h)
  find_file(${name}_PATH ${name} REQUIRED)
  file(CREATE_LINK "${${name}_PATH}" "${headers}/${name}" SYMBOLIC)
endforeach()

set(zstd "${CUKILN_LIBRARY_SOURCES}/libzstd/lib")
set(minizip "${CUKILN_LIBRARY_SOURCES}/minizip")
file(GLOB zstd_sources "${zstd}/common/*.c" "${zstd}/compress/*.c" "${zstd}/decompress/*.c")
add_library(base_libraries STATIC ${zstd_sources} "${minizip}/unzip.c" "${minizip}/zip.c" "${minizip}/ioapi.c"
            "${CUKILN_LIBRARY_SOURCES}/lz4/lib/lz4.c")
# minizip 1.1 takes zlib's table of `unsigned` for one of `unsigned long`, which on Windows has the same size.
target_compile_options(base_libraries PRIVATE -w -Wno-incompatible-pointer-types -DZSTD_DISABLE_ASM)
target_include_directories(base_libraries SYSTEM PUBLIC "${headers}" "${zstd}" "${CUKILN_LIBRARY_SOURCES}"
                           "${CUKILN_LIBRARY_SOURCES}/lz4/lib")
target_compile_definitions(base_libraries INTERFACE WIN32_LEAN_AND_MEAN NOGDI _WIN32_WINNT=0x0A00)
target_link_libraries(base_libraries INTERFACE "${ZLIB_LIBRARY}" bcrypt)

add_library(program_libraries INTERFACE)
# Threads get as much stack as on Linux, which the slicer's limits count on.
target_link_options(program_libraries INTERFACE -s -Wl,--no-insert-timestamp,--stack,8388608)
