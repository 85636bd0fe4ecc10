# What the tuner and its workers share.
clsweep_library(protocol checking/conv_reference.cpp checking/gemm_reference.cpp
                checking/numbers.cpp checking/reference.cpp own/definition.cpp own/expression.cpp
                own/family.cpp own/vocabulary.cpp worker/protocol.cpp
                USES clsweep_db Eigen3::Eigen)
target_include_directories(clsweep_protocol SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

# The tuner links no OpenCL: only its workers do.
clsweep_sources(sources comparison/*.cpp diagnosis/*.cpp search/*.cpp sweep/*.cpp workloads/*.cpp
                workloads/*/*.cpp)
clsweep_library(tuner ${sources}
  checking/checks.cpp checking/conformance.cpp checking/random_cases.cpp input_file.cpp
  own/family_file.cpp worker/added_drivers.cpp worker/installation.cpp worker/pool.cpp
  worker/worker.cpp
  USES clsweep_protocol clsweep_reports ZLIB::ZLIB)
clsweep_embed(clsweep_tuner workload_file workloads/conv.txt workloads/gemm.txt)
clsweep_embed(clsweep_tuner diagnosis_file diagnosis/reproducer.c)

clsweep_program(clsweep-worker worker/laboratory.cpp worker/main.cpp worker/probes.cpp
                worker/testbed.cpp)
target_link_libraries(clsweep-worker PRIVATE clsweep_protocol clsweep_runtime)
clsweep_embed(clsweep-worker worker_file worker/probes.cl)
