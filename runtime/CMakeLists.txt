# libcukiln. It exports the functions of its two C headers and nothing else, and carries its own C++ runtime.
file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
file(GLOB headers CONFIGURE_DEPENDS include/cukiln/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
set(exports "")
foreach(header gpu.h cukiln.h)
  file(STRINGS "include/cukiln/${header}" lines REGEX "^[a-z].* cukiln_[a-z_]+\\(")
  string(REGEX MATCHALL "cukiln_[a-z_]+\\(" names "${lines}")
  list(APPEND exports ${names})
endforeach()
list(TRANSFORM exports REPLACE "\\(" "")

add_library(libcukiln SHARED ${sources} c/gpu.c)
target_include_directories(libcukiln PUBLIC include)
target_compile_definitions(libcukiln PRIVATE CUKILN_INTERNAL=)
target_link_libraries(libcukiln PRIVATE cukiln_core)
target_link_options(libcukiln PRIVATE -s -Wl,--gc-sections)
set_target_properties(libcukiln PROPERTIES OUTPUT_NAME cukiln LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
                      UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(c/gpu.c PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(WIN32)
  list(JOIN exports "\n" names)
  file(CONFIGURE OUTPUT exports.def CONTENT "EXPORTS\n${names}\n")
  target_sources(libcukiln PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/exports.def")
  target_link_options(libcukiln PRIVATE -static)
  set_target_properties(libcukiln PROPERTIES PREFIX "" IMPORT_PREFIX "" IMPORT_SUFFIX .lib
                        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/windows"
                        ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/windows")
else()
  file(CONFIGURE OUTPUT exports.map CONTENT "{ global: ${exports}; local: *; };\n")
  target_link_options(libcukiln PRIVATE -static-libstdc++ -static-libgcc -Wl,-z,nodelete,-z,defs
                      "-Wl,--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map")
  set_target_properties(libcukiln PROPERTIES SOVERSION 0 CXX_VISIBILITY_PRESET default)
endif()
foreach(header IN LISTS headers)
  cmake_path(GET header FILENAME name)
  configure_file("${header}" "${PROJECT_BINARY_DIR}/include/cukiln/${name}" COPYONLY)
endforeach()

# A bundle carries these, for what is linked into libcukiln.
configure_file("${PROJECT_SOURCE_DIR}/LICENSE" "${PROJECT_BINARY_DIR}/share/cukiln/licences/cukiln.txt" COPYONLY)
foreach(library xxhash zstd)
  if(EXISTS "/usr/share/doc/lib${library}-dev/copyright")
    configure_file("/usr/share/doc/lib${library}-dev/copyright"
                   "${PROJECT_BINARY_DIR}/share/cukiln/licences/${library}.txt" COPYONLY)
  endif()
endforeach()
