add_executable(threads threads.cpp)
target_link_libraries(threads PRIVATE libcukiln)

# The same, with libcukiln's own code and the compiler's under ThreadSanitizer.
get_target_property(sources libcukiln SOURCES)
list(TRANSFORM sources REPLACE "^c/" "${PROJECT_SOURCE_DIR}/runtime/c/")
file(GLOB compiler_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/nvrtc/*.cpp" "${PROJECT_SOURCE_DIR}/src/cache/*.cpp")
list(APPEND sources ${compiler_sources})
add_executable(threads-sanitized threads.cpp ${sources})
target_include_directories(threads-sanitized PRIVATE "${PROJECT_SOURCE_DIR}/runtime/include")
target_include_directories(threads-sanitized SYSTEM PRIVATE "${PROJECT_BINARY_DIR}/generated")
target_compile_definitions(threads-sanitized PRIVATE CUKILN_INTERNAL=)
target_compile_options(threads-sanitized PRIVATE -fsanitize=thread -O0)
target_link_libraries(threads-sanitized PRIVATE cukiln_core -fsanitize=thread)
set_target_properties(threads-sanitized PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(threads.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(formula "${PROJECT_SOURCE_DIR}/examples/formula/main.cpp")
target_link_libraries(formula PRIVATE libcukiln)
