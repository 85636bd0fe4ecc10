clsweep_sources(sources *.cpp page/*.cpp)
clsweep_library(reports ${sources} USES clsweep_db)
clsweep_embed(clsweep_reports report_file page/report.css page/report.js)
