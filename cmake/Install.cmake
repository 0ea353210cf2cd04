# Lists what `cmake --install` and the Debian package hold.

include(CMakePackageConfigHelpers)

# lanewise_describe(SUBCOMMAND FILE) writes the output of `lanewise SUBCOMMAND` to a file at build time.
function(lanewise_describe subcommand file)
  add_custom_command(OUTPUT ${file} COMMAND lanewise ${subcommand} > ${file} DEPENDS lanewise)
endfunction()
lanewise_describe(manual lanewise.1)
lanewise_describe(completion lanewise.bash)
add_custom_target(lanewise_help ALL DEPENDS lanewise.1 lanewise.bash)

install(TARGETS lanewise)
install(FILES ${PROJECT_BINARY_DIR}/lanewise.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/lanewise.bash RENAME lanewise
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

# Neither Vulkan's loader nor OpenCL's looks in this folder, so a program sees Lanewise only when it is told to.
set(drivers ${CMAKE_INSTALL_LIBDIR}/lanewise)
install(TARGETS lanewise_vulkan lanewise_opencl DESTINATION ${drivers})
install(FILES ${PROJECT_BINARY_DIR}/lanewise_icd.json DESTINATION ${drivers})
file(RELATIVE_PATH drivers_from_command ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/lanewise)

# The command and the C++ library load these when they first compile source text.
install(TARGETS lanewise_khronos DESTINATION ${drivers})
set_property(TARGET lanewise_khronos APPEND PROPERTY INSTALL_RPATH "$ORIGIN")
foreach(library ${Khronos_LIBRARIES})
  # A library is installed as one file, under the name that the loader asks for, which ends at its major version.
  file(REAL_PATH ${library} file)
  string(REGEX MATCH "lib[^/]+\\.so(\\.[0-9]+)?" soname ${file})
  install(FILES ${file} RENAME ${soname} DESTINATION ${drivers})
endforeach()
install(DIRECTORY ${Khronos_PREFIX}/licenses TYPE DOC OPTIONAL)
install(FILES ${Slang_FILES} DESTINATION ${drivers})
install(FILES ${Slang_FOLDER}/LICENSE RENAME LICENSE.slang TYPE DOC)
set_property(TARGET lanewise APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${drivers_from_command}")
set_property(TARGET lanewise_shared APPEND PROPERTY INSTALL_RPATH "$ORIGIN/lanewise")

install(TARGETS lanewise_shared EXPORT Lanewise FILE_SET HEADERS)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Lanewise)
install(EXPORT Lanewise NAMESPACE Lanewise:: FILE LanewiseConfig.cmake DESTINATION ${package})
write_basic_package_version_file(LanewiseConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/LanewiseConfigVersion.cmake DESTINATION ${package})

# lanewise.icd and lanewise.pc hold absolute paths. `cmake --install --prefix` can change the prefix, so a script writes
# them during the installation.
configure_file(cmake/InstallPaths.cmake.in InstallPaths.cmake @ONLY)
install(SCRIPT ${PROJECT_BINARY_DIR}/InstallPaths.cmake)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_SET_DESTDIR ON)
  set(CPACK_INSTALL_PREFIX /usr)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The Lanewise project")
  set(CPACK_PACKAGE_DESCRIPTION "It is a command, a Vulkan driver, an OpenCL driver and a C++ library.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # OpenCL C needs these two at run time. They are not libraries, so CPack would not find them by itself.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${LLVM_VERSION_MAJOR}, libclc-15")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libvulkan1, ocl-icd-libopencl1")
  # CPack could write these two files, but would then offer the private glslang and Slang to other packages.
  set(control ${PROJECT_BINARY_DIR}/debian)
  file(CONFIGURE OUTPUT ${control}/shlibs CONTENT "liblanewise ${PROJECT_VERSION_MAJOR} lanewise (= ${PROJECT_VERSION})\n")
  file(CONFIGURE OUTPUT ${control}/triggers CONTENT "activate-noawait ldconfig\n")
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${control}/shlibs ${control}/triggers)
  include(CPack)
endif()
