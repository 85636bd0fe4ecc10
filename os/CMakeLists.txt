clsweep_library(os files.cpp hash.cpp linux.cpp USES fmt::fmt-header-only Threads::Threads)
target_include_directories(clsweep_os SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
