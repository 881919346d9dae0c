# One Debian package for each component, so that the command line needs no Wireshark.
set(CPACK_GENERATOR DEB)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME ibscope)
# The program loads these only when it needs them, so dpkg-shlibdeps does not see them.
set(CPACK_DEBIAN_PROGRAM_PACKAGE_DEPENDS
    "libcurl4 | libcurl4t64, libmicrohttpd12 | libmicrohttpd12t64, libibumad3, libibverbs1")
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "The command line: statistics, packets, fabric maps, reports and alerts.")

get_target_property(abi ibscope_shared SOVERSION)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libibscope${abi})
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The shared library.")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME libibscope-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS "libibscope${abi} (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION "The library's headers, and its files for pkg-config and CMake.")

set(CPACK_DEBIAN_WIRESHARK_PACKAGE_NAME ibscope-wireshark)
set(CPACK_DEBIAN_WIRESHARK_DESCRIPTION "The plugin and the profile for Wireshark and tshark.")

foreach(component LIBRARY DEVELOPMENT)
  string(TOLOWER ${component} name)
  install(FILES ${PROJECT_SOURCE_DIR}/LICENSE COMPONENT ${name}
          DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/${CPACK_DEBIAN_${component}_PACKAGE_NAME} RENAME copyright)
endforeach()
