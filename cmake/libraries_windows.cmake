# Defines base_libraries, for src/support and src/cache, and program_libraries, for the rest.
enable_language(RC)
set(CUKILN_LIBRARY_SOURCES "${PROJECT_SOURCE_DIR}/build/sources" CACHE PATH "Holds the sources of libzstd, lz4 and minizip")
find_library(ZLIB_LIBRARY libz.a REQUIRED)

# These are headers alone, and the same for every system. The folder that they are in also has Linux's own.
set(headers "${PROJECT_BINARY_DIR}/include")
file(MAKE_DIRECTORY "${headers}")
foreach(name fmt nlohmann CLI xxhash.h)
  find_file(${name}_PATH ${name} PATHS /usr/include /usr/local/include NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  file(CREATE_LINK "${${name}_PATH}" "${headers}/${name}" SYMBOLIC)
endforeach()

set(zstd "${CUKILN_LIBRARY_SOURCES}/libzstd/lib")
set(minizip "${CUKILN_LIBRARY_SOURCES}/minizip")
file(GLOB zstd_sources "${zstd}/common/*.c" "${zstd}/compress/*.c" "${zstd}/decompress/*.c")
add_library(base_libraries STATIC ${zstd_sources} "${minizip}/unzip.c" "${minizip}/zip.c" "${minizip}/ioapi.c"
            "${CUKILN_LIBRARY_SOURCES}/lz4/lib/lz4.c")
target_compile_options(base_libraries PRIVATE -O2 -w -DZSTD_DISABLE_ASM)
target_include_directories(base_libraries SYSTEM PUBLIC "${headers}" "${zstd}" "${CUKILN_LIBRARY_SOURCES}"
                           "${CUKILN_LIBRARY_SOURCES}/lz4/lib")
target_compile_definitions(base_libraries INTERFACE FMT_HEADER_ONLY WIN32_LEAN_AND_MEAN NOGDI _WIN32_WINNT=0x0A00)
target_link_libraries(base_libraries INTERFACE "${ZLIB_LIBRARY}" bcrypt)

# src/support/utf8_paths_windows.cpp says why.
set(codecvt_in _ZNKSt7codecvtIwciE5do_inERiPKcS3_RS3_PwS5_RS5_)
set_source_files_properties(src/support/utf8_paths_windows.cpp PROPERTIES COMPILE_DEFINITIONS
                            "CUKILN_CODECVT_IN=\"${codecvt_in}\"")
target_link_options(base_libraries INTERFACE "-Wl,--wrap=${codecvt_in},--undefined=__wrap_${codecvt_in}")

add_library(program_libraries INTERFACE)
# Threads get as much stack as on Linux, which the slicer's limits count on.
target_link_options(program_libraries INTERFACE -s -Wl,--no-insert-timestamp,--stack,8388608)
