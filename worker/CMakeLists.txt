# The side that asks links no OpenCL: only the process does.
clsweep_sources(sources *.cpp)
clsweep_library(worker ${sources} USES clsweep_checking clsweep_wire)

clsweep_sources(sources process/*.cpp)
clsweep_library(worker_process ${sources} USES clsweep_worker clsweep_runtime)
clsweep_embed(clsweep_worker_process worker_file process/probes.cl)
