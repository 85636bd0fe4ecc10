clsweep_sources(library_tests *_test.cpp)
add_executable(library-tests header_is_c.c ${library_tests})
target_link_libraries(library-tests PRIVATE test_support clsweep clsweep_clblast clsweep_worker_process)
set_target_properties(library-tests PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
gtest_discover_tests(library-tests PROPERTIES ENVIRONMENT ${driver_cache})

add_executable(scripted-application scripted_application.cpp)
target_link_libraries(scripted-application PRIVATE test_support clsweep clsweep_opencl)
add_dependencies(scripted-application clsweep_clblast_by_name fake_clblast)

add_library(fake_clblast SHARED fake_clblast.cpp)
target_link_libraries(fake_clblast PRIVATE clsweep_opencl)
target_compile_options(fake_clblast PRIVATE -O0)
set_target_properties(fake_clblast PROPERTIES OUTPUT_NAME clblast SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/fake)

add_library(held_builds MODULE held_builds.cpp)
target_link_libraries(held_builds PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})

include(benchmarks.cmake)
