# A toolchain file that builds for AArch64 with the host's clang. scripts/test-aarch64 uses it, and also sets
# CMAKE_SYSROOT and CMAKE_CROSSCOMPILING_EMULATOR, because the build runs the command to write its manual page.

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER_TARGET aarch64-linux-gnu)
set(CMAKE_CXX_COMPILER_TARGET aarch64-linux-gnu)

# Programs come from the host. Everything else comes from the sysroot, or from the downloads in the folder that holds it.
cmake_path(GET CMAKE_SYSROOT PARENT_PATH CMAKE_FIND_ROOT_PATH)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
