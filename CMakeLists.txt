cmake_minimum_required(VERSION 3.25)
project(clsweep VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Tuned GEMM and convolution kernels for OpenCL")

if(WIN32)
  enable_language(RC)
endif()

include(CMakeDependentOption)
option(CLSWEEP_PROGRAM "Build the clsweep program, and not only the libraries" ${PROJECT_IS_TOP_LEVEL})
option(CLSWEEP_INSTALL "Add the rules for cmake --install" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(CLSWEEP_TESTS "Build the tests and the benchmarks against peers"
                       ${PROJECT_IS_TOP_LEVEL} "CLSWEEP_PROGRAM;NOT WIN32" OFF)

include(cmake/settings.cmake)
include(cmake/dependencies.cmake)
include(cmake/embed.cmake)

# Each folder may use only those before it.
set(folders os device kernels wire db runtime)
if(CLSWEEP_PROGRAM)
  list(APPEND folders workloads reports checking worker tuner compare server cli)
endif()
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()

if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  include(cmake/wheel.cmake)
else()
  include(cmake/install.cmake)
endif()

if(CLSWEEP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
