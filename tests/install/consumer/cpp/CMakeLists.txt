enable_language(CXX)
add_executable(cpp-consumer main.cpp)
target_link_libraries(cpp-consumer PRIVATE clsweep::clsweep)
set_target_properties(cpp-consumer PROPERTIES CXX_STANDARD 11)
