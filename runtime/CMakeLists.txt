clsweep_library(runtime chooser.cpp descriptors.cpp executable.cpp fixed_plan.cpp runner.cpp
                USES clsweep_db clsweep_opencl)

add_library(clsweep SHARED c_api.cpp)
target_link_libraries(clsweep PRIVATE clsweep_runtime PUBLIC OpenCL::OpenCL)
target_include_directories(clsweep INTERFACE include)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(clsweep PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined)
set_target_properties(clsweep PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                                         LINK_DEPENDS ${exports})

add_executable(clsweep-example examples/gemm.cpp)
target_link_libraries(clsweep-example PRIVATE clsweep)
set_target_properties(clsweep-example PROPERTIES CXX_STANDARD 11)
