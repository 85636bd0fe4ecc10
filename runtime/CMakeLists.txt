clsweep_sources(sources *.cpp)
list(REMOVE_ITEM sources c_api.cpp)
clsweep_library(runtime ${sources} USES clsweep_db clsweep_opencl)

# Only the symbols that `exports` lists are seen. dlclose leaves the code in place, since the
# thread that talks to the server may outlive every handle.
function(clsweep_shared_library name exports)
  add_library(${name} SHARED ${ARGN})
  target_link_libraries(${name} PRIVATE clsweep_runtime PUBLIC OpenCL::OpenCL)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/${exports})
  target_link_options(${name} PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined
                                      LINKER:-z,nodelete)
  set_target_properties(${name} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                                           LINK_DEPENDS ${exports})
endfunction()

clsweep_shared_library(clsweep exports.map c_api.cpp)
target_include_directories(clsweep INTERFACE include)

clsweep_sources(sources clblast/*.cpp)
clsweep_shared_library(clsweep_clblast clblast/exports.map ${sources})
clsweep_embed(clsweep_clblast drop_in_file clblast/rearrange.cl)
target_compile_definitions(clsweep_clblast PRIVATE CLBLAST_LIBRARY_NAME="libclblast.so.1")
# Its own calls reach its own functions, wherever it stands in the search order.
target_link_options(clsweep_clblast PRIVATE LINKER:-Bsymbolic-functions)

add_executable(clsweep-example examples/gemm.cpp)
target_link_libraries(clsweep-example PRIVATE clsweep)
set_target_properties(clsweep-example PROPERTIES CXX_STANDARD 11)
