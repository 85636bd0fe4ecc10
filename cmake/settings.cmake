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

if(NOT MSVC)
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
endfunction()
