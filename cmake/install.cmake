# The build folder already has the layout of an installation, so that the programs find libcukiln in either.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(lib/cmake/cukiln/cukilnConfigVersion.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
foreach(pair "cmake;lib/cmake/cukiln" "msbuild;share/cukiln/msbuild")
  list(GET pair 0 source)
  list(GET pair 1 place)
  set(source "${PROJECT_SOURCE_DIR}/integrations/${source}")
  file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE "${source}" "${source}/*")
  foreach(name IN LISTS names)
    configure_file("${source}/${name}" "${place}/${name}" COPYONLY)
  endforeach()
endforeach()

install(TARGETS cukiln DESTINATION bin)
install(DIRECTORY "${PROJECT_BINARY_DIR}/lib/" DESTINATION lib USE_SOURCE_PERMISSIONS)
install(DIRECTORY "${PROJECT_BINARY_DIR}/include/cukiln" DESTINATION include)
install(DIRECTORY "${PROJECT_BINARY_DIR}/share/" DESTINATION share)
install(DIRECTORY docs/ DESTINATION share/doc/cukiln/docs)
install(FILES README.md LICENSE DESTINATION share/doc/cukiln)
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
if(WIN32)
  install(PROGRAMS $<TARGET_FILE:cukiln> DESTINATION bin RENAME cukiln-nvcc.exe)
  set(CPACK_GENERATOR ZIP)
  set(CPACK_SYSTEM_NAME windows-x86_64)
else()
  install(TARGETS cukiln-nvcc cukiln-worker DESTINATION bin)
  install(TARGETS prepare DESTINATION libexec/cukiln)
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/man/man1" "${PROJECT_BINARY_DIR}/share/bash-completion/completions")
  add_custom_command(TARGET cukiln POST_BUILD
    COMMAND cukiln --man-page > share/man/man1/cukiln.1
    COMMAND cukiln --completion > share/bash-completion/completions/cukiln)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_SYSTEM_NAME linux-x86_64)
  set(CPACK_STRIP_FILES ON)
endif()
set(CPACK_PACKAGE_CONTACT "The cukiln project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "${PROJECT_DESCRIPTION}")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "A drop-in nvcc, kernel libraries for C, run-time compilation and Windows builds.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++, curl, ca-certificates")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS patchelf)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang-22, lld-22, g++-mingw-w64-x86-64-posix")
include(CPack)

if(WIN32)
  configure_file(cmake/cukiln.nuspec.in nuget/cukiln.nuspec @ONLY)
  foreach(ending props targets)
    # A C++ project looks in build/native, and any other in build.
    foreach(place build/native build)
      file(RELATIVE_PATH up "/${place}" /build/native/rules)
      file(CONFIGURE OUTPUT nuget/${place}/cukiln.${ending} CONTENT "<Project><Import Project=\"${up}/cukiln.${ending}\" /></Project>\n")
    endforeach()
  endforeach()
  add_custom_target(nuget
    COMMAND "${CMAKE_COMMAND}" -E copy_directory ../share/cukiln/msbuild build/native/rules
    COMMAND "${CMAKE_COMMAND}" -E make_directory tools ../packages
    COMMAND "${CMAKE_COMMAND}" -E copy $<TARGET_FILE:cukiln> tools/
    COMMAND "${CMAKE_COMMAND}" -E tar cf ../packages/cukiln.${PROJECT_VERSION}.nupkg --format=zip cukiln.nuspec build tools
    WORKING_DIRECTORY "${PROJECT_BINARY_DIR}/nuget"
    DEPENDS cukiln
    VERBATIM)
endif()
