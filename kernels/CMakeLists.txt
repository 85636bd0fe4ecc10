# Found by pattern, so that a new family touches only its own folder and built_in.cpp.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cl)
clsweep_library(families ${sources} USES clsweep_device)
clsweep_embed(clsweep_families kernel_file ${kernels})

# The families' fingerprints would add to an application's first call, so the build works them out.
# A build for another system cannot run that program, and leaves them to be worked out when wanted.
set(table ${CMAKE_CURRENT_BINARY_DIR}/fingerprints.cpp)
if(CMAKE_CROSSCOMPILING)
  file(CONFIGURE OUTPUT ${table} CONTENT
       "namespace clsweep { const char* built_fingerprints() { return \"\"; } }\n")
else()
  clsweep_program(clsweep-fingerprints ${PROJECT_SOURCE_DIR}/cmake/write_fingerprints.cpp)
  target_link_libraries(clsweep-fingerprints PRIVATE clsweep_families)
  set_target_properties(clsweep-fingerprints PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_custom_command(OUTPUT ${table} COMMAND clsweep-fingerprints ${table}
                     DEPENDS clsweep-fingerprints VERBATIM)
endif()
add_library(clsweep_fingerprints STATIC ${table})
set_target_properties(clsweep_fingerprints PROPERTIES UNITY_BUILD OFF)

add_library(clsweep_kernels INTERFACE)
target_link_libraries(clsweep_kernels INTERFACE clsweep_families clsweep_fingerprints)
