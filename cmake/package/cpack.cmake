# The target "package" leaves a tarball, and on Debian and its kin a .deb, in packages/.
set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS AND NOT CMAKE_CROSSCOMPILING)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
string(TOLOWER clsweep-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}
       CPACK_PACKAGE_FILE_NAME)
set(CPACK_PACKAGE_CONTACT "The clsweep authors")
set(CPACK_PACKAGE_DESCRIPTION
    "clsweep finds the fastest correct OpenCL kernel for each problem on each device.
Its libraries run that kernel for an application, or in the place of CLBlast's.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/formats.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, ocl-icd-opencl-dev | opencl-dev")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/triggers)

# Few systems have Google Benchmark, and Debian builds it only as a shared library.
get_target_property(benchmark_kind benchmark::benchmark TYPE)
if(benchmark_kind STREQUAL SHARED_LIBRARY)
  install(FILES $<TARGET_FILE:benchmark::benchmark> DESTINATION ${private_libraries}
          RENAME $<TARGET_SONAME_FILE_NAME:benchmark::benchmark> COMPONENT bundled EXCLUDE_FROM_ALL)
  install(FILES ${CMAKE_SYSROOT}/usr/share/doc/libbenchmark-dev/copyright TYPE DOC
          RENAME copyright.benchmark OPTIONAL COMPONENT bundled EXCLUDE_FROM_ALL)
endif()
set(CPACK_CLSWEEP_BUILD ${PROJECT_BINARY_DIR})

include(CPack)
