# Defines base_libraries, for src/support and src/cache, and program_libraries, for the rest.
find_package(Threads REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_library(ZSTD_LIBRARY libzstd.a REQUIRED)
find_library(MINIZIP_LIBRARY libminizip.a REQUIRED)
find_library(ZLIB_LIBRARY libz.a REQUIRED)
find_library(LZ4_LIBRARY liblz4.a REQUIRED)
find_library(NETTLE_LIBRARY libnettle.a REQUIRED)

add_library(base_libraries INTERFACE)
target_include_directories(base_libraries SYSTEM INTERFACE "${XXHASH_INCLUDE_DIR}")
target_link_libraries(base_libraries INTERFACE Threads::Threads "${ZSTD_LIBRARY}"
                                               "${MINIZIP_LIBRARY}" "${ZLIB_LIBRARY}" "${NETTLE_LIBRARY}")
add_library(program_libraries INTERFACE)
target_link_libraries(program_libraries INTERFACE nlohmann_json::nlohmann_json CLI11::CLI11 "${LZ4_LIBRARY}")
