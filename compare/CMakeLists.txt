clsweep_sources(sources *.cpp diagnosis/*.cpp survey/*.cpp)
clsweep_library(compare ${sources} USES clsweep_tuner clsweep_reports)
clsweep_embed(clsweep_compare diagnosis_file diagnosis/reproducer.c)
