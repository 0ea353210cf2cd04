# Lists what an installation holds. Two components are special. `absolute` has the one file that cannot be moved, and
# the wheel and the archive leave it out. `bundle` has what only those two carry.

include(CMakePackageConfigHelpers)

# lanewise_describe(SUBCOMMAND FILE) writes the output of `lanewise SUBCOMMAND` to a file at build time.
function(lanewise_describe subcommand file)
  add_custom_command(OUTPUT ${file} COMMAND lanewise ${subcommand} > ${file} DEPENDS lanewise)
endfunction()
lanewise_describe(manual lanewise.1)
lanewise_describe(completion lanewise.bash)
add_custom_target(lanewise_help ALL DEPENDS lanewise.1 lanewise.bash)

install(TARGETS lanewise EXPORT Lanewise)
install(FILES ${PROJECT_BINARY_DIR}/lanewise.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/lanewise.bash RENAME lanewise
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

# Neither Vulkan's loader nor OpenCL's looks in this folder, so a program sees Lanewise only when it is told to.
set(private ${CMAKE_INSTALL_LIBDIR}/lanewise)
set(private_targets lanewise_core lanewise_clang lanewise_khronos lanewise_vulkan lanewise_opencl lanewise_python)
install(TARGETS ${private_targets} DESTINATION ${private})
install(FILES ${PROJECT_BINARY_DIR}/lanewise_icd.json ${PROJECT_BINARY_DIR}/libclc.spv DESTINATION ${private})
install(DIRECTORY ${PROJECT_BINARY_DIR}/clang DESTINATION ${private})
foreach(library ${Khronos_LIBRARIES} ${Slang_FILES})
  # A library is installed as one file, under the name that it is loaded by. For glslang, that ends at the major version.
  file(REAL_PATH ${library} file)
  cmake_path(GET file FILENAME name)
  string(REGEX REPLACE "^(libglslang.*\\.so\\.[0-9]+).*" "\\1" name ${name})
  install(FILES ${file} RENAME ${name} DESTINATION ${private})
  file(CREATE_LINK ${file} ${PROJECT_BINARY_DIR}/${name} SYMBOLIC)
endforeach()

# A build folder has all that the private folder of an installation has, so the same run paths serve both. If they
# differed, CMake would pad the build's with an empty entry, which makes a program search its working directory.
file(RELATIVE_PATH private_from_command ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/lanewise)
set_target_properties(${private_targets} lanewise lanewise_shared PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
set_property(TARGET lanewise APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${private_from_command}")
set_property(TARGET lanewise_shared APPEND PROPERTY INSTALL_RPATH "$ORIGIN/lanewise")
set_property(TARGET ${private_targets} lanewise lanewise_shared APPEND PROPERTY INSTALL_RPATH "$ORIGIN")

set(licences ${CMAKE_INSTALL_DOCDIR}/licenses)
install(DIRECTORY ${Khronos_PREFIX}/licenses/ DESTINATION ${licences} OPTIONAL)
install(FILES ${Slang_FOLDER}/LICENSE DESTINATION ${licences}/slang)
# Parts of these Debian packages are linked in or copied. On another system, their notices are not to be found here.
foreach(package libclang-22-dev libclc-15 libcli11-dev libfmt-dev libspirv-cross-c-shared-dev libxxhash-dev libzstd-dev
                llvm-22-dev nlohmann-json3-dev opencl-c-headers)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION ${licences}/${package} OPTIONAL)
endforeach()

install(TARGETS lanewise_shared EXPORT Lanewise FILE_SET HEADERS)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Lanewise)
install(EXPORT Lanewise NAMESPACE Lanewise:: FILE LanewiseTargets.cmake DESTINATION ${package})
write_basic_package_version_file(LanewiseConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/LanewiseConfig.cmake cmake/LanewiseAddTest.cmake ${PROJECT_BINARY_DIR}/LanewiseConfigVersion.cmake
        DESTINATION ${package})
file(RELATIVE_PATH include_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/lanewise.pc.in lanewise.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lanewise.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# `cmake --install --prefix` can change the prefix, so these two scripts run during the installation.
configure_file(cmake/InstallIcd.cmake.in InstallIcd.cmake @ONLY)
install(SCRIPT ${PROJECT_BINARY_DIR}/InstallIcd.cmake COMPONENT absolute)
configure_file(cmake/InstallBundle.cmake.in InstallBundle.cmake @ONLY)
install(SCRIPT ${PROJECT_BINARY_DIR}/InstallBundle.cmake COMPONENT bundle EXCLUDE_FROM_ALL)
install(DIRECTORY python/lanewise/ DESTINATION . COMPONENT bundle EXCLUDE_FROM_ALL PATTERN __pycache__ EXCLUDE)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_SET_DESTDIR ON)
  set(CPACK_INSTALL_PREFIX /usr)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The Lanewise project")
  set(CPACK_PACKAGE_DESCRIPTION "It is a command, a Vulkan driver, an OpenCL driver and a C++ library.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libvulkan1, ocl-icd-libopencl1")
  # CPack could write these two files, but would then offer the private glslang and Slang to other packages.
  set(control ${PROJECT_BINARY_DIR}/debian)
  file(CONFIGURE OUTPUT ${control}/shlibs CONTENT "liblanewise ${PROJECT_VERSION_MAJOR} lanewise (= ${PROJECT_VERSION})\n")
  file(CONFIGURE OUTPUT ${control}/triggers CONTENT "activate-noawait ldconfig\n")
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${control}/shlibs ${control}/triggers)
  include(CPack)
endif()
