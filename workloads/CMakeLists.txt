clsweep_sources(sources *.cpp */*.cpp)
clsweep_library(workloads ${sources} USES clsweep_kernels clsweep_boost ZLIB::ZLIB)
clsweep_embed(clsweep_workloads workload_file conv.txt gemm.txt)
