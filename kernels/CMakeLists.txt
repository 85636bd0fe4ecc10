# Found by pattern, so that a new family touches only its own folder and built_in.cpp.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cl)
clsweep_library(kernels ${sources} USES clsweep_device)
clsweep_embed(clsweep_kernels kernel_file ${kernels})
