clsweep_sources(sources *.cpp)
clsweep_library(db ${sources} USES clsweep_wire SQLite::SQLite3 ${CMAKE_DL_LIBS})
