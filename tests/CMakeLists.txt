find_package(GTest REQUIRED)
find_package(Python3 3.11 REQUIRED)
include(GoogleTest)

# Tests compile in half the time, and spend theirs in the product.
add_library(test_support INTERFACE)
target_link_libraries(test_support INTERFACE clsweep_protocol clsweep_db GTest::gmock_main)
target_compile_options(test_support INTERFACE -O0)
target_compile_definitions(test_support INTERFACE TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/db/released")
set(driver_cache POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)

add_executable(unit-tests
  db/ranking_test.cpp db/store_test.cpp device/device_test.cpp kernels/family_test.cpp
  kernels/notation_test.cpp os/os_test.cpp tuner/reference_test.cpp tuner/search_test.cpp
  wire/json_test.cpp)
target_link_libraries(unit-tests PRIVATE test_support clsweep_tuner)
gtest_discover_tests(unit-tests)

add_executable(library-tests runtime/header_is_c.c runtime/library_test.cpp runtime/threads_test.cpp)
target_link_libraries(library-tests PRIVATE test_support clsweep clsweep_opencl)
set_target_properties(library-tests PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
gtest_discover_tests(library-tests PROPERTIES ENVIRONMENT ${driver_cache})

add_library(faulty_layer MODULE driver/faulty_layer.cpp)
target_link_libraries(faulty_layer PRIVATE clsweep_os)
target_include_directories(faulty_layer SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
add_library(broken_driver MODULE driver/broken_driver.cpp)

# Programs that use workers take turns on the CPU, and waiting would spend their budgets.
foreach(file cli/test_commands db/test_storage server/test_server tuner/test_faults tuner/test_sweeps)
  add_test(NAME ${file} COMMAND Python3::Interpreter -B -m unittest -v ${file}.py
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${file} PROPERTIES ENVIRONMENT CLSWEEP_BUILD=${PROJECT_BINARY_DIR} RESOURCE_LOCK workers)
endforeach()

add_test(NAME kernels/conformance COMMAND clsweep-program conform --device pocl --cases 5)
set_tests_properties(kernels/conformance PROPERTIES ENVIRONMENT ${driver_cache} RESOURCE_LOCK workers)

add_subdirectory(bench)
