find_package(GTest REQUIRED)
file(GLOB test_sources CONFIGURE_DEPENDS *.cpp)
add_executable(unit-tests ${test_sources})
target_link_libraries(unit-tests PRIVATE cukiln_core GTest::gtest_main)
