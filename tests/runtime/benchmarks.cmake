# Built only on request, by name.
add_executable(clsweep-overhead EXCLUDE_FROM_ALL ../bench/overhead.cpp)
target_link_libraries(clsweep-overhead PRIVATE clsweep clsweep_runtime)

find_path(CLBLAST_HEADERS clblast_c.h)
find_library(CLBLAST_LIBRARY clblast)
if(CLBLAST_HEADERS AND CLBLAST_LIBRARY)
  add_executable(clblast-network EXCLUDE_FROM_ALL ../bench/clblast_network.cpp)
  target_include_directories(clblast-network SYSTEM PRIVATE ${CLBLAST_HEADERS})
  target_link_libraries(clblast-network PRIVATE ${CLBLAST_LIBRARY} OpenCL::OpenCL)
endif()
