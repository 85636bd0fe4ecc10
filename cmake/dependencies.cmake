find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(cxxopts REQUIRED)
find_package(benchmark REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(ZLIB REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

# A static SQLite keeps libclsweep apart from the application's own.
find_library(SQLite3_LIBRARY NAMES libsqlite3.a sqlite3 REQUIRED)
find_package(SQLite3 REQUIRED)

find_package(OpenCL REQUIRED)
target_compile_definitions(OpenCL::OpenCL INTERFACE
  CL_TARGET_OPENCL_VERSION=120 CL_HPP_TARGET_OPENCL_VERSION=120 CL_HPP_MINIMUM_OPENCL_VERSION=120)

# Only Boost's headers are used. scripts/build unpacks them where the system's are too old.
find_path(BOOST_HEADERS boost/url/src.hpp HINTS ${PROJECT_SOURCE_DIR}/build/boost/usr/include REQUIRED)
add_library(clsweep_boost INTERFACE)
target_include_directories(clsweep_boost SYSTEM INTERFACE ${BOOST_HEADERS})
target_compile_definitions(clsweep_boost INTERFACE BOOST_ALL_NO_LIB)
