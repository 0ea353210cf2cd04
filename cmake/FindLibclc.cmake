# Finds libclc, which has OpenCL's mathematical functions.
#
#   Libclc_SPIRV   the path of its SPIR-V module

find_file(Libclc_SPIRV spirv64-mesa3d-.spv PATH_SUFFIXES lib/clc share/clc)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Libclc REQUIRED_VARS Libclc_SPIRV)
