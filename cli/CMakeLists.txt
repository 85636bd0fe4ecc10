add_executable(clsweep-program arguments.cpp bench.cpp best.cpp conform.cpp db.cpp devices.cpp
                               main.cpp replay.cpp serve.cpp shared.cpp tune.cpp verify.cpp workloads.cpp)
set_target_properties(clsweep-program PROPERTIES OUTPUT_NAME clsweep)
target_link_libraries(clsweep-program PRIVATE clsweep_tuner clsweep_reports clsweep_server
                                              cxxopts::cxxopts benchmark::benchmark)
add_dependencies(clsweep-program clsweep-worker)
