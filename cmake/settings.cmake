set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release)
endif()

# Most of a file's time, in the compiler and in clang-tidy, goes to headers that its neighbours share.
if(PROJECT_IS_TOP_LEVEL)
  option(CMAKE_UNITY_BUILD "Compile the sources in batches" ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 12 CACHE STRING "Sources in a batch, or 0 for a whole target")
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER AND NOT MSVC)
  find_program(CCACHE ccache)
  if(CCACHE)
    # It caches nothing that uses a precompiled header without these.
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
    add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fpch-preprocess>
                        "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:SHELL:-Xclang -fno-pch-timestamp>")
  endif()
endif()

if(WIN32)
  add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0A00 _CRT_SECURE_NO_WARNINGS)
endif()
if(MSVC)
  add_compile_options($<$<COMPILE_LANGUAGE:C,CXX>:/utf-8$<SEMICOLON>/bigobj>)
else()
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
  # Designated initialisers leave fields out on purpose. GCC 12 sees overlaps in std::string's
  # operator+ that are not there.
  add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers
                      $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict> -fno-semantic-interposition)
endif()

# clsweep_sources(VARIABLE PATTERNS...) lists the current folder's files that match.
function(clsweep_sources variable)
  file(GLOB found CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# clsweep_library(NAME SOURCES... [USES LIBRARIES...]) adds the static target clsweep_NAME.
function(clsweep_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" USES)
  add_library(clsweep_${name} STATIC ${arg_UNPARSED_ARGUMENTS})
  target_include_directories(clsweep_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_compile_definitions(clsweep_${name} PUBLIC CLSWEEP_VERSION="${PROJECT_VERSION}")
  target_link_libraries(clsweep_${name} PUBLIC ${arg_USES})
  clsweep_precompile(clsweep_${name})
endfunction()

# clsweep_program(NAME SOURCES...) adds an executable.
function(clsweep_program name)
  add_executable(${name} ${ARGN})
  clsweep_precompile(${name})
  if(WIN32)
    target_sources(${name} PRIVATE ${PROJECT_SOURCE_DIR}/os/windows/utf8.rc)
  endif()
  if(MSVC)
    target_link_options(${name} PRIVATE /MANIFEST:NO)  # It has its own.
  endif()
endfunction()

# Parsing the same large headers for every file would take half of the build's time.
function(clsweep_precompile target)
  if(NOT PROJECT_IS_TOP_LEVEL OR MSVC)
    return()
  endif()
  if(NOT TARGET clsweep_precompiled)
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/precompiled.cpp CONTENT "")
    add_library(clsweep_precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
    target_link_libraries(clsweep_precompiled PRIVATE fmt::fmt-header-only clsweep_boost)
    target_precompile_headers(clsweep_precompiled PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.hpp)
  endif()
  target_link_libraries(${target} PRIVATE fmt::fmt-header-only clsweep_boost)
  if(NOT WIN32)
    # A program would get -fPIE, which the precompiled header was not made with.
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
    target_compile_options(${target} PRIVATE -fPIC)
  endif()
  target_precompile_headers(${target} REUSE_FROM clsweep_precompiled)
endfunction()
