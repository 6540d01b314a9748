# The toolchain file that cross-builds cukiln.exe, with the MinGW that ./dev installs or else the one on PATH.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
cmake_path(SET mingw NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../build/mingw/bin")
find_program(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc HINTS "${mingw}" REQUIRED)
find_program(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++ HINTS "${mingw}" REQUIRED)
find_program(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres HINTS "${mingw}" REQUIRED)
set(CMAKE_FIND_ROOT_PATH /usr/x86_64-w64-mingw32) # For Debian's zlib.
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
