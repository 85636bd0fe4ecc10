# What the tuner and its workers share.
clsweep_library(protocol checking/conv_reference.cpp checking/gemm_reference.cpp
                checking/numbers.cpp checking/reference.cpp worker/protocol.cpp
                USES clsweep_wire Eigen3::Eigen)
target_include_directories(clsweep_protocol SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

# The tuner links no OpenCL: only its workers do.
clsweep_sources(importers workloads/*.cpp workloads/*/*.cpp)
clsweep_library(tuner
  checking/checks.cpp checking/conformance.cpp checking/random_cases.cpp input_file.cpp
  search/model.cpp search/model_strategy.cpp search/recording.cpp search/replay.cpp
  search/search.cpp search/simple_strategies.cpp
  sweep/allocation.cpp sweep/builder.cpp sweep/contest.cpp sweep/finals.cpp sweep/referee.cpp
  sweep/sweep.cpp
  worker/installation.cpp worker/pool.cpp worker/worker.cpp
  ${importers}
  USES clsweep_protocol clsweep_db ZLIB::ZLIB)
clsweep_embed(clsweep_tuner workload_file workloads/conv.txt workloads/gemm.txt)

add_executable(clsweep-worker worker/laboratory.cpp worker/main.cpp worker/testbed.cpp)
target_link_libraries(clsweep-worker PRIVATE clsweep_protocol clsweep_runtime)
