# A toolchain file for 64-bit ARM Linux. CMAKE_SYSROOT names the board's headers and libraries.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
# GCC would note each pair of doubles that is passed differently since version 10.
set(CMAKE_CXX_FLAGS_INIT -Wno-psabi)

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)

# The program writes its own man page.
find_program(CLSWEEP_QEMU qemu-aarch64)
if(CLSWEEP_QEMU)
  set(CMAKE_CROSSCOMPILING_EMULATOR ${CLSWEEP_QEMU} -L ${CMAKE_SYSROOT})
endif()
