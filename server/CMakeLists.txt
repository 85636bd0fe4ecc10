clsweep_library(server api.cpp http_server.cpp USES clsweep_db)
