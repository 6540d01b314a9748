# CMake reads its own rules for nvcc on Windows next, and they are for MSVC. Under another system's name it finds none.
# windows_cuda_rules.cmake puts the name back.
set(CMAKE_EFFECTIVE_SYSTEM_NAME cukiln)
