find_package(GTest REQUIRED)
find_package(Python3 3.11 REQUIRED)
include(GoogleTest)

# Tests compile in half the time, and spend theirs in the product.
add_library(test_support INTERFACE)
target_link_libraries(test_support INTERFACE clsweep_worker clsweep_db GTest::gmock_main)
target_compile_options(test_support INTERFACE -O0)
target_compile_definitions(test_support INTERFACE TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/db/released"
                                                  SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
set(driver_cache POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)

clsweep_sources(unit_tests */*_test.cpp)
list(FILTER unit_tests EXCLUDE REGEX ^runtime/)
add_executable(unit-tests ${unit_tests})
target_link_libraries(unit-tests PRIVATE test_support clsweep_compare clsweep_server clsweep_worker_process
                                         described_devices)
gtest_discover_tests(unit-tests PROPERTIES ENVIRONMENT ${driver_cache}
                     ENVIRONMENT_MODIFICATION CLSWEEP_LOCKS=set:${CMAKE_CURRENT_BINARY_DIR})

foreach(layer faulty_layer openclon12_layer radeon_layer radeon_drivers_layer)
  add_library(${layer} MODULE driver/${layer}.cpp driver/layer.cpp)
  target_link_libraries(${layer} PRIVATE clsweep_os)
  target_include_directories(${layer} SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
  # One may lie over the other.
  set_target_properties(${layer} PROPERTIES CXX_VISIBILITY_PRESET hidden)
endforeach()
add_library(broken_driver MODULE driver/broken_driver.cpp)

# These take longest, so they start first.
clsweep_sources(program_tests */test_*.py)
list(TRANSFORM program_tests REPLACE "\\.py$" "")
foreach(file IN LISTS program_tests)
  add_test(NAME ${file} COMMAND Python3::Interpreter -B -m unittest -v ${file}.py
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${file} PROPERTIES ENVIRONMENT CLSWEEP_BUILD=${PROJECT_BINARY_DIR} COST 10)
endforeach()

add_subdirectory(runtime)
add_subdirectory(bench)
add_subdirectory(compilers)
