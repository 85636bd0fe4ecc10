set(source ${CLSWEEP_GGML_SOURCE})
if(NOT EXISTS ${source}/src/ggml-backend-impl.h)
  message(FATAL_ERROR "CLSWEEP_GGML_SOURCE must be the folder of ggml's source, such as llama.cpp/ggml. "
                      "There is no ${source}/src/ggml-backend-impl.h")
endif()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source}/CMakeLists.txt)
file(STRINGS ${source}/CMakeLists.txt release REGEX "^set.GGML_VERSION_M(AJOR|INOR) ")
string(REGEX MATCHALL "[0-9]+" release "${release}")
list(JOIN release . release)

find_package(OpenMP REQUIRED COMPONENTS CXX)

# ggml's own functions come from the program that loads the module.
clsweep_sources(sources *.cpp)
add_library(ggml-clsweep MODULE ${sources})
target_include_directories(ggml-clsweep PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(ggml-clsweep SYSTEM PRIVATE ${source}/include ${source}/src)
target_compile_definitions(ggml-clsweep PRIVATE BUILT_FOR_GGML="${release}" CL_HPP_ENABLE_EXCEPTIONS)
target_link_libraries(ggml-clsweep PRIVATE clsweep OpenMP::OpenMP_CXX fmt::fmt-header-only)
target_link_options(ggml-clsweep PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                                         LINKER:-z,nodelete)
set_target_properties(ggml-clsweep PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/clsweep")
if(CLSWEEP_INSTALL)
  include(GNUInstallDirs)
  install(TARGETS ggml-clsweep LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
