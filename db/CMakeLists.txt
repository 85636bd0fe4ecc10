clsweep_library(db exchange.cpp ranking.cpp schema.cpp sqlite.cpp store.cpp
                USES clsweep_wire SQLite::SQLite3 ${CMAKE_DL_LIBS})
