clsweep_sources(sources own/*.cpp)
clsweep_library(own ${sources} USES clsweep_db clsweep_workloads)

clsweep_sources(sources search/*.cpp sweep/*.cpp ranges/*.cpp)
clsweep_library(tuner ${sources} USES clsweep_own clsweep_worker)

clsweep_program(clsweep-worker worker_main.cpp)
target_link_libraries(clsweep-worker PRIVATE clsweep_own clsweep_worker_process)
