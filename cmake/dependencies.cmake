find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

# A static SQLite keeps libclsweep apart from the application's own. A project that includes this
# one may link another, so the choice stays out of the cache.
if(NOT SQLite3_LIBRARY)
  find_library(SQLite3_LIBRARY NAMES libsqlite3.a sqlite3 REQUIRED NO_CACHE)
endif()
find_package(SQLite3 REQUIRED)

find_package(OpenCL REQUIRED)
set(opencl_1_2 CL_TARGET_OPENCL_VERSION=120 CL_HPP_TARGET_OPENCL_VERSION=120
               CL_HPP_MINIMUM_OPENCL_VERSION=120)
if(PROJECT_IS_TOP_LEVEL)
  target_compile_definitions(OpenCL::OpenCL INTERFACE ${opencl_1_2})
else()
  # The including project shares that target, and chooses its own version.
  add_compile_definitions(${opencl_1_2})
endif()

# Only Boost's headers are used. scripts/build unpacks them where the system's are too old.
find_path(BOOST_HEADERS boost/url/src.hpp HINTS ${PROJECT_SOURCE_DIR}/build/boost/usr/include)
if(NOT BOOST_HEADERS)
  message(FATAL_ERROR "clsweep needs the headers of Boost 1.81 or later (libboost1.81-dev on "
                      "Debian 12). Install them, or name their folder with -DBOOST_HEADERS=")
endif()
add_library(clsweep_boost INTERFACE)
target_include_directories(clsweep_boost SYSTEM INTERFACE ${BOOST_HEADERS})
target_compile_definitions(clsweep_boost INTERFACE BOOST_ALL_NO_LIB)

if(CLSWEEP_PROGRAM)
  find_package(cxxopts REQUIRED)
  find_package(benchmark REQUIRED)
  find_package(Eigen3 REQUIRED NO_MODULE)
  find_package(ZLIB REQUIRED)
endif()
