# What is installed where, in four components that are also the packages. The plugin installs itself.
include(CMakePackageConfigHelpers)
set(data ${CMAKE_INSTALL_DATADIR}/ibscope)

install(TARGETS ibscope RUNTIME COMPONENT program)
install(FILES ibscope.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME ibscope
        COMPONENT program)
install(FILES ${PROJECT_SOURCE_DIR}/lib/alert/default_rules.lua DESTINATION ${data} COMPONENT program)
install(DIRECTORY prometheus DESTINATION ${data} COMPONENT program)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program)

# A unit names the program by its full path, which only the installation knows.
configure_file(install-units.cmake.in install-units.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/install-units.cmake COMPONENT program)

# The manual pages are the program's own --help, so the program must be able to run here.
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT man1/ibscope.1
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/make-manual $<TARGET_FILE:ibscope> man1
    DEPENDS ibscope make-manual help-to-man.awk)
  add_custom_target(manual ALL DEPENDS man1/ibscope.1)
  install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/man1 DESTINATION ${CMAKE_INSTALL_MANDIR} COMPONENT program)
endif()

install(TARGETS ibscope_shared EXPORT ibscope LIBRARY COMPONENT library NAMELINK_COMPONENT development)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/lib/include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} COMPONENT development)

file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(ibscope.pc.in ibscope.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ibscope.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
        COMPONENT development)

set(cmake_files ${CMAKE_INSTALL_LIBDIR}/cmake/ibscope)
install(EXPORT ibscope NAMESPACE ibscope:: FILE ibscopeConfig.cmake DESTINATION ${cmake_files} COMPONENT development)
write_basic_package_version_file(ibscopeConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ibscopeConfigVersion.cmake DESTINATION ${cmake_files} COMPONENT development)

if(IBSCOPE_PORTABLE)
  install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND \"${CMAKE_CURRENT_SOURCE_DIR}/bundle-libraries\"
                \"${IBSCOPE_PORTABLE}\" \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\")" COMPONENT program)
endif()

set(CPACK_PACKAGE_CONTACT "the ibscope authors" CACHE STRING "The maintainer that the packages name")
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
include(debian.cmake)
include(rpm.cmake)
include(CPack)
