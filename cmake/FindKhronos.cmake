# Finds the Khronos libraries and headers, in the versions that scripts/khronos.lock pins. The packages' own CMake files
# are not used, because a project that builds Lanewise with FetchContent may have other versions under their targets' names.
#
#   Khronos_ROOT           may name the prefix that holds them; the default is where scripts/dependencies unpacks them
#   Khronos_PREFIX         the prefix that was found
#   Khronos::headers       the headers of Vulkan, SPIR-V, glslang and SPIRV-Tools
#   Khronos::glslang       glslang's libraries
#   Khronos::spirv_tools   SPIRV-Tools' libraries
#   Khronos_LIBRARIES      the paths of those that are shared libraries, which an installation must hold

include(${CMAKE_CURRENT_LIST_DIR}/Downloads.cmake)
lanewise_read_pins(khronos.lock "^(any|${CMAKE_SYSTEM_PROCESSOR}) " pins)
list(TRANSFORM pins REPLACE "^[^ ]+ +([^ ]+).*" "\\1")
string(JOIN "" pins ${pins})
string(SHA256 hash "${pins}")
string(SUBSTRING ${hash} 0 12 hash)
find_path(Khronos_PREFIX share/vulkan/registry/vk.xml HINTS ${Khronos_ROOT} "${lanewise_downloads}/khronos-${hash}"
          NO_DEFAULT_PATH NO_CACHE)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Khronos REQUIRED_VARS Khronos_PREFIX
                                  REASON_FAILURE_MESSAGE "Run ${lanewise_scripts}/dependencies to install it.")

if(Khronos_FOUND AND NOT TARGET Khronos::headers)
  set(suffix .so)
  if(NOT EXISTS ${Khronos_PREFIX}/lib/libglslang.so)
    set(suffix .a)
  endif()
  set(glslang_libraries glslang glslang-default-resource-limits)
  set(spirv_tools_libraries SPIRV-Tools-opt SPIRV-Tools)
  foreach(project glslang spirv_tools)
    list(TRANSFORM ${project}_libraries REPLACE ".+" "${Khronos_PREFIX}/lib/lib\\0${suffix}")
  endforeach()
  set(Khronos_LIBRARIES ${glslang_libraries} ${spirv_tools_libraries})
  list(FILTER Khronos_LIBRARIES INCLUDE REGEX "\\.so$")
  add_library(Khronos::headers INTERFACE IMPORTED)
  target_include_directories(Khronos::headers INTERFACE ${Khronos_PREFIX}/include)
  foreach(project glslang spirv_tools)
    add_library(Khronos::${project} INTERFACE IMPORTED)
    target_link_libraries(Khronos::${project} INTERFACE Khronos::headers ${${project}_libraries})
  endforeach()
endif()
