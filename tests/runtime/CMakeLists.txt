add_executable(library-tests header_is_c.c library_test.cpp threads_test.cpp)
target_link_libraries(library-tests PRIVATE test_support clsweep clsweep_opencl)
set_target_properties(library-tests PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
gtest_discover_tests(library-tests PROPERTIES ENVIRONMENT ${driver_cache})
