clsweep_sources(sources *.cpp)
clsweep_library(wire ${sources} USES clsweep_kernels clsweep_boost)
