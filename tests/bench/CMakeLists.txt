# Each peer takes part only where it is installed; CMAKE_PREFIX_PATH points to other builds of them.
add_library(bench_common OBJECT clsweep.cpp)
target_link_libraries(bench_common PUBLIC clsweep clsweep_tuner clsweep_opencl clsweep_reports)

function(add_comparison name)
  add_executable(${name} peers.cpp)
  target_link_libraries(${name} PRIVATE bench_common)
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)  # The peers' headers stay apart.
  # A peer from another distribution brings its own, newer C++ library.
  target_link_options(${name} PRIVATE LINKER:--allow-shlib-undefined)
endfunction()

function(add_peer program peer header library)
  string(TOUPPER ${peer} PEER)
  find_path(${PEER}_HEADERS ${header} HINTS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES openblas-pthread)
  find_library(${PEER}_LIBRARY ${library} HINTS ${CUDAToolkit_LIBRARY_DIR})
  if(${PEER}_HEADERS AND ${PEER}_LIBRARY)
    file(REAL_PATH ${${PEER}_LIBRARY} file)
    target_sources(${program} PRIVATE ${peer}.cpp)
    target_compile_definitions(${program} PRIVATE WITH_${PEER} ${PEER}_FILE="${file}")
    target_include_directories(${program} SYSTEM PRIVATE ${${PEER}_HEADERS})
    target_link_libraries(${program} PRIVATE ${${PEER}_LIBRARY})
  endif()
endfunction()

add_comparison(clsweep-peers)
add_peer(clsweep-peers clblast clblast_c.h clblast)
add_peer(clsweep-peers openblas openblas_config.h openblas)
add_peer(clsweep-peers onednn oneapi/dnnl/dnnl_graph.hpp dnnl)  # a header that marks version 3
add_peer(clsweep-peers dlprimitives dlprim/core/conv.hpp dlprim_core)

# A program of its own, so that it runs on a GPU machine that has no CPU peers.
find_package(CUDAToolkit QUIET)
if(CUDAToolkit_FOUND)
  add_comparison(clsweep-peers-cuda)
  add_peer(clsweep-peers-cuda clblast clblast_c.h clblast)
  add_peer(clsweep-peers-cuda dlprimitives dlprim/core/conv.hpp dlprim_core)
  add_peer(clsweep-peers-cuda cudnn cudnn.h cudnn)
  target_sources(clsweep-peers-cuda PRIVATE cublas.cpp)
  target_compile_definitions(clsweep-peers-cuda PRIVATE WITH_CUBLAS)
  target_link_libraries(clsweep-peers-cuda PRIVATE CUDA::cublasLt CUDA::cudart_static)
endif()
