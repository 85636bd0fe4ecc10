clsweep_sources(sources *.cpp */*.cpp)
clsweep_program(clsweep-program ${sources})
set_target_properties(clsweep-program PROPERTIES OUTPUT_NAME clsweep)
target_link_libraries(clsweep-program PRIVATE clsweep_compare clsweep_server
                                              cxxopts::cxxopts benchmark::benchmark)
add_dependencies(clsweep-program clsweep-worker)
