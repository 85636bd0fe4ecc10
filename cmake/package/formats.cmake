# CPack reads this once for each format.
if(CPACK_GENERATOR STREQUAL TGZ)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS ${CPACK_CLSWEEP_BUILD} clsweep bundled /)
endif()
