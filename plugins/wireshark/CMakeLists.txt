pkg_check_modules(WIRESHARK IMPORTED_TARGET wireshark>=4.0)
option(IBSCOPE_PLUGIN "Build the Wireshark plugin, where Wireshark's development files are found" ON)
if(NOT IBSCOPE_PLUGIN OR NOT WIRESHARK_FOUND)
  message(STATUS "The Wireshark plugin is not built")
  return()
endif()

# Wireshark loads only the plugins built for its own major and minor version.
string(REGEX MATCH "^[0-9]+\\.[0-9]+" release ${WIRESHARK_VERSION})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(ibscope_plugin MODULE ${sources})
target_link_libraries(ibscope_plugin PRIVATE ibscope_analysis PkgConfig::WIRESHARK)
set_target_properties(ibscope_plugin PROPERTIES PREFIX "" OUTPUT_NAME ibscope
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/plugins/${release}/epan)

# Wireshark looks under its own prefix alone, so under the default prefix the files go there. Any other prefix gets the
# same folders below it.
pkg_get_variable(wireshark_prefix wireshark prefix)
pkg_get_variable(wireshark_plugins wireshark plugindir)
file(RELATIVE_PATH plugin_folder ${wireshark_prefix} ${wireshark_plugins}/epan)
install(CODE "
  set(wireshark_root \"\${CMAKE_INSTALL_PREFIX}\")
  if(wireshark_root STREQUAL \"/usr/local\")
    set(wireshark_root \"${wireshark_prefix}\")
  endif()
  set(CMAKE_INSTALL_PREFIX_BEFORE_WIRESHARK \"\${CMAKE_INSTALL_PREFIX}\")
  set(CMAKE_INSTALL_PREFIX \"\${wireshark_root}\")" COMPONENT wireshark)
install(TARGETS ibscope_plugin LIBRARY DESTINATION ${plugin_folder} COMPONENT wireshark)
install(DIRECTORY profile/ DESTINATION share/wireshark/profiles/RDMA COMPONENT wireshark)
install(CODE "set(CMAKE_INSTALL_PREFIX \"\${CMAKE_INSTALL_PREFIX_BEFORE_WIRESHARK}\")" COMPONENT wireshark)
install(FILES COPYING DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/ibscope-wireshark COMPONENT wireshark)
