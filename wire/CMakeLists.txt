clsweep_sources(sources *.cpp)
clsweep_library(wire ${sources} USES clsweep_kernels clsweep_boost)
set_source_files_properties(boost_sources.cpp
                            PROPERTIES SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)

# A target of its own, which libclsweep does not link.
find_package(OpenSSL QUIET)
if(OpenSSL_FOUND)
  clsweep_library(tls tls/openssl.cpp USES OpenSSL::SSL clsweep_boost)
else()
  clsweep_library(tls tls/absent.cpp)
endif()
