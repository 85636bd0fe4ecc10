clsweep_library(reports listings.cpp table.cpp USES clsweep_wire)
