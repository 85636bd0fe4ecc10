# An application's project. With -DCLSWEEP_URL= it fetches clsweep, and otherwise finds it installed.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C)

if(CLSWEEP_URL)
  include(FetchContent)
  FetchContent_Declare(clsweep GIT_REPOSITORY ${CLSWEEP_URL} GIT_TAG main)
  FetchContent_MakeAvailable(clsweep)
else()
  find_package(clsweep 0.1 REQUIRED)
endif()

add_executable(c-consumer main.c)
target_link_libraries(c-consumer PRIVATE clsweep::clsweep)

# In a folder of its own, so that this one stays a project that knows no C++.
add_subdirectory(cpp)
