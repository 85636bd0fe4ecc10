# A build of its own, with clang and its sanitizers. scripts/fuzz makes and runs it.
cmake_minimum_required(VERSION 3.25)
project(clsweep-fuzz LANGUAGES CXX)

# Only the code that reads or reckons with input is built again. The rest comes from build/.
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${root}/kernels/*.cpp ${root}/db/*.cpp
     ${root}/server/*.cpp ${root}/wire/json.cpp ${root}/wire/misses.cpp ${root}/os/quantity.cpp)
list(FILTER sources EXCLUDE REGEX "/(http_server|scheduler)\\.cpp$")
file(GLOB libraries CONFIGURE_DEPENDS ${root}/build/*/libclsweep_*.a)

add_executable(fuzzer fuzzer.cpp ${sources})
target_compile_features(fuzzer PRIVATE cxx_std_20)
target_compile_definitions(fuzzer PRIVATE CLSWEEP_VERSION="fuzz" FMT_HEADER_ONLY)
target_include_directories(fuzzer PRIVATE ${root})
target_include_directories(fuzzer SYSTEM PRIVATE ${root}/build/boost/usr/include)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
target_compile_options(fuzzer PRIVATE ${sanitizers})
# The libraries hold sources in batches, and so second copies of some. The first, built here, wins.
target_link_options(fuzzer PRIVATE ${sanitizers} LINKER:--allow-multiple-definition)
target_link_libraries(fuzzer PRIVATE -Wl,--start-group ${libraries} -Wl,--end-group
                      gmock gtest sqlite3 z)
