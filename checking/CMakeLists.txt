clsweep_sources(sources *.cpp)
clsweep_library(checking ${sources} USES clsweep_kernels Eigen3::Eigen)
target_include_directories(clsweep_checking SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
