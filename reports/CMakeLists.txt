clsweep_sources(sources *.cpp page/*.cpp dashboard/*.cpp)
clsweep_library(reports ${sources} USES clsweep_db clsweep_workloads)
clsweep_sources(files page/*.css page/*.js dashboard/web/*)
clsweep_embed(clsweep_reports report_file ${files})
