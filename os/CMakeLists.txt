clsweep_sources(sources *.cpp linux/*.cpp)
clsweep_library(os ${sources} USES fmt::fmt-header-only Threads::Threads)
target_include_directories(clsweep_os SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
