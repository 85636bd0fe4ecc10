# For scripts/check-compilers.
add_compile_options(-O0)
add_library(described_devices STATIC devices.cpp)
target_link_libraries(described_devices PUBLIC clsweep_device)

add_executable(dump-defaults dump_defaults.cpp)
target_link_libraries(dump-defaults PRIVATE described_devices clsweep_db clsweep_workloads)

add_executable(run-dxil run_dxil.cpp)
target_link_libraries(run-dxil PRIVATE described_devices clsweep_checking ${CMAKE_DL_LIBS})
