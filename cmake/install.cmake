# What other projects see: the libraries' public names, and the installed tree.
set(libraries clsweep)
if(TARGET clsweep_clblast)
  list(APPEND libraries clsweep_clblast)
  set_target_properties(clsweep_clblast PROPERTIES EXPORT_NAME clblast)
  add_library(clsweep::clblast ALIAS clsweep_clblast)
endif()
add_library(clsweep::clsweep ALIAS clsweep)
set(headers ${PROJECT_SOURCE_DIR}/runtime/include)
set_target_properties(clsweep PROPERTIES INTERFACE_INCLUDE_DIRECTORIES $<BUILD_INTERFACE:${headers}>)
if(NOT CLSWEEP_PROGRAM)
  set_target_properties(clsweep-example PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
if(NOT CLSWEEP_INSTALL)
  return()
endif()

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(templates ${CMAKE_CURRENT_LIST_DIR}/package)
set(data ${CMAKE_INSTALL_DATADIR})

# Libraries in this folder come before the system's: those that the tarball brings, and a user's
# link to a vendor's libOpenCL.so.
set(private_libraries ${CMAKE_INSTALL_LIBDIR}/clsweep)
install(DIRECTORY DESTINATION ${private_libraries})

set_target_properties(${libraries} PROPERTIES INSTALL_RPATH $ORIGIN/clsweep)
install(TARGETS ${libraries} EXPORT clsweep INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(TARGET clsweep_clblast_by_name)
  # In a folder that the loader searches only when told to, since it hides the real CLBlast.
  set_target_properties(clsweep_clblast_by_name PROPERTIES INSTALL_RPATH "$ORIGIN/../..;$ORIGIN/..")
  install(TARGETS clsweep_clblast_by_name LIBRARY DESTINATION ${private_libraries}/clblast NAMELINK_SKIP)
endif()
install(DIRECTORY ${headers}/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC RENAME copyright)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/clsweep)
install(EXPORT clsweep NAMESPACE clsweep:: FILE clsweep-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(clsweep-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${templates}/clsweep-config.cmake ${PROJECT_BINARY_DIR}/clsweep-config-version.cmake
        DESTINATION ${package_folder})

file(RELATIVE_PATH libraries_to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${templates}/clsweep.pc.in clsweep.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/clsweep.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(NOT CLSWEEP_PROGRAM)
  return()
endif()

file(RELATIVE_PATH programs_to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(clsweep-program clsweep-worker PROPERTIES
                      INSTALL_RPATH $ORIGIN/${programs_to_libraries}/clsweep)
install(TARGETS clsweep-program clsweep-worker)
install(FILES README.md CONTRIBUTING.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
if(WIN32)
  return()
endif()

if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(WARNING "The man page is left out: making it needs CMAKE_CROSSCOMPILING_EMULATOR")
else()
  add_custom_command(OUTPUT clsweep.1 COMMAND clsweep-program --man-page > clsweep.1
                     DEPENDS clsweep-program)
  add_custom_target(clsweep-man-page ALL DEPENDS clsweep.1)
  install(FILES ${PROJECT_BINARY_DIR}/clsweep.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
install(FILES cli/help/completion.bash DESTINATION ${data}/bash-completion/completions RENAME clsweep)
install(FILES cli/help/completion.zsh DESTINATION ${data}/zsh/site-functions RENAME _clsweep)
install(DIRECTORY deploy DESTINATION ${data}/clsweep USE_SOURCE_PERMISSIONS OPTIONAL)

if(PROJECT_IS_TOP_LEVEL)
  include(${templates}/cpack.cmake)
endif()
