# MinGW's libstdc++ needs its threads library, which is linked in so that no DLL of MinGW's has to ship.
string(PREPEND CMAKE_CXX_STANDARD_LIBRARIES_INIT "-Wl,-Bstatic,-lstdc++,-lgcc_eh,-lwinpthread,-Bdynamic ")
