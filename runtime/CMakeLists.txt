clsweep_sources(sources *.cpp)
list(REMOVE_ITEM sources c_api.cpp)
clsweep_library(runtime ${sources} USES clsweep_db clsweep_opencl)

add_executable(clsweep-example examples/gemm.cpp)
target_link_libraries(clsweep-example PRIVATE clsweep)
set_target_properties(clsweep-example PROPERTIES CXX_STANDARD 11)

function(clsweep_shared_library name)
  add_library(${name} SHARED ${ARGN})
  target_link_libraries(${name} PRIVATE clsweep_runtime PUBLIC OpenCL::OpenCL)
  clsweep_precompile(${name})
  set_target_properties(${name} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
endfunction()

clsweep_shared_library(clsweep c_api.cpp)
target_include_directories(clsweep INTERFACE include)

if(WIN32)
  # The DLL exports the functions that the header declares.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/clsweep.h)
  file(STRINGS include/clsweep.h declarations REGEX "^(clsweep_status|void|const char.) clsweep_")
  string(REGEX MATCHALL "clsweep_[a-z_]+\\(" functions "${declarations}")
  list(TRANSFORM functions REPLACE "\\(" "\n")
  string(JOIN "" functions ${functions})
  file(CONFIGURE OUTPUT exports.def CONTENT "EXPORTS\n${functions}")
  target_sources(clsweep PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/exports.def)
  # With MSVC, the program's debugging symbols would otherwise have the same name.
  set_target_properties(clsweep PROPERTIES PREFIX lib)
  return()
endif()

# Only the symbols that `exports` lists are seen. dlclose leaves the code in place, since the
# thread that talks to the server may outlive every handle.
function(clsweep_export_only name exports)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/${exports})
  target_link_options(${name} PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined
                                      LINKER:-z,nodelete)
  set_target_properties(${name} PROPERTIES LINK_DEPENDS ${exports})
endfunction()

clsweep_export_only(clsweep exports.map)

set(CLSWEEP_GGML_SOURCE "" CACHE PATH "ggml's source, to build the back end for llama.cpp")
if(CLSWEEP_GGML_SOURCE)
  add_subdirectory(ggml)
endif()

clsweep_sources(sources clblast/*.cpp)
clsweep_shared_library(clsweep_clblast ${sources})
clsweep_export_only(clsweep_clblast clblast/exports.map)
clsweep_embed(clsweep_clblast drop_in_file clblast/rearrange.cl)
# Its macros have short names.
set_source_files_properties(clblast/other_routines.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Its own calls reach its own functions, wherever it stands in the search order.
target_link_options(clsweep_clblast PRIVATE LINKER:-Bsymbolic-functions)

# For programs that open CLBlast by name. It is empty: dlsym goes on to the drop-in that it needs.
file(CONFIGURE OUTPUT clblast_by_name.c CONTENT "typedef int empty;\n")
add_library(clsweep_clblast_by_name SHARED ${CMAKE_CURRENT_BINARY_DIR}/clblast_by_name.c)
target_link_libraries(clsweep_clblast_by_name PRIVATE clsweep_clblast)
target_link_options(clsweep_clblast_by_name PRIVATE LINKER:--no-as-needed)
set_target_properties(clsweep_clblast_by_name PROPERTIES OUTPUT_NAME clblast SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/clsweep/clblast)
