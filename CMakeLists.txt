cmake_minimum_required(VERSION 3.25)
project(clsweep VERSION 0.1.0 LANGUAGES C CXX)

option(CLSWEEP_TESTS "Build the tests and the benchmarks against peers" ${PROJECT_IS_TOP_LEVEL})

include(cmake/settings.cmake)
include(cmake/dependencies.cmake)
include(cmake/embed.cmake)

# Each folder may use only those before it.
foreach(folder os device kernels wire db runtime reports tuner server cli)
  add_subdirectory(${folder})
endforeach()

if(CLSWEEP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
