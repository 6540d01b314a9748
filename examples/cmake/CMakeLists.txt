cmake_minimum_required(VERSION 4.4)
project(app C)

find_package(cukiln REQUIRED)
cukiln_add_kernels(scale SOURCES scale.cu ARCHITECTURES 75 90)

add_executable(app main.c)
target_link_libraries(app PRIVATE scale cukiln::cukiln)
cukiln_add_bundle(dist TARGET app DESTINATION dist-folder)
