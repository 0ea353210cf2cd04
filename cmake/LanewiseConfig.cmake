# find_package(Lanewise) reads this file in an installation.

include("${CMAKE_CURRENT_LIST_DIR}/LanewiseTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/LanewiseAddTest.cmake")
