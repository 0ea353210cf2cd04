# Builds the native part of the Python package. Python loads it with ctypes, so it needs none of Python's headers.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lanewise_python MODULE ${sources})
target_link_libraries(lanewise_python PRIVATE lanewise_commands)
target_precompile_headers(lanewise_python REUSE_FROM lanewise_ir_headers)
lanewise_exports(lanewise_python exports.map)
# The package starts the command, and points programs to the drivers.
add_dependencies(lanewise_python lanewise lanewise_vulkan lanewise_opencl)

# Links give build/python/lanewise the layout that the package has in a wheel, so PYTHONPATH=build/python finds it.
set(package ${PROJECT_BINARY_DIR}/python/lanewise)
file(REMOVE_RECURSE ${package})
file(MAKE_DIRECTORY ${package}/bin ${package}/lib/lanewise)
file(GLOB modules CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/lanewise/*.py* ${PROJECT_SOURCE_DIR}/python/lanewise/py.typed)
foreach(module ${modules})
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ${PROJECT_BINARY_DIR}/lanewise ${package}/bin/lanewise SYMBOLIC)
file(CREATE_LINK ${PROJECT_BINARY_DIR}/liblanewise_python.so ${package}/lib/lanewise/liblanewise_python.so SYMBOLIC)
