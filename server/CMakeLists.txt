clsweep_sources(sources *.cpp routes/*.cpp)
clsweep_library(server ${sources} USES clsweep_tuner clsweep_reports clsweep_tls)
clsweep_embed(clsweep_server server_file openapi.json)
