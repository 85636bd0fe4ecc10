clsweep_library(wire boost_sources.cpp http_client.cpp json.cpp USES clsweep_kernels clsweep_boost)
