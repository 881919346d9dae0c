# One RPM for each component, as for Debian. The portable build has only the program, with its libraries.
set(CPACK_RPM_COMPONENT_INSTALL ON)
set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
# CPack has no licence for each component, so rpmbuild chooses.
set(CPACK_RPM_PACKAGE_LICENSE [=[%["%{name}" == "ibscope-wireshark" ? "GPL-2.0-or-later" : "BSD-2-Clause"]]=])
set(CPACK_RPM_PACKAGE_GROUP Applications/System)
set(CPACK_RPM_PACKAGE_VENDOR ${CPACK_PACKAGE_CONTACT})
set(CPACK_RPM_COMPRESSION_TYPE xz)
set(CPACK_PACKAGE_RELOCATABLE OFF)
# The program loads what it recommends only when it needs them, so rpmbuild does not see them.
set(CPACK_RPM_SPEC_MORE_DEFINE "%define _build_id_links none
Packager: ${CPACK_PACKAGE_CONTACT}
%if \"%{name}\" == \"ibscope\"
Recommends: libcurl libmicrohttpd libibumad libibverbs
%endif")
set(CPACK_RPM_CHANGELOG_FILE ${CMAKE_CURRENT_BINARY_DIR}/rpm-changelog)
string(TIMESTAMP today "%a %b %d %Y" UTC)
file(WRITE ${CPACK_RPM_CHANGELOG_FILE} "* ${today} ${CPACK_PACKAGE_CONTACT} - ${PROJECT_VERSION}-1\n- See CHANGELOG.md\n")
# Folders that belong to other packages.
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION ${CMAKE_INSTALL_LIBDIR} ${CMAKE_INSTALL_LIBDIR}/cmake
    ${CMAKE_INSTALL_LIBDIR}/pkgconfig lib/systemd lib/systemd/system share/man share/man/man1 share/bash-completion
    share/bash-completion/completions)
list(TRANSFORM CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION PREPEND /usr/)

set(CPACK_RPM_PROGRAM_PACKAGE_NAME ibscope)
set(CPACK_RPM_LIBRARY_PACKAGE_NAME libibscope)
set(CPACK_RPM_DEVELOPMENT_PACKAGE_NAME libibscope-devel)
set(CPACK_RPM_DEVELOPMENT_PACKAGE_REQUIRES "libibscope = ${PROJECT_VERSION}")
set(CPACK_RPM_WIRESHARK_PACKAGE_NAME ibscope-wireshark)
foreach(component PROGRAM LIBRARY DEVELOPMENT WIRESHARK)
  set(CPACK_RPM_${component}_PACKAGE_DESCRIPTION ${CPACK_DEBIAN_${component}_DESCRIPTION})
endforeach()

if(IBSCOPE_PORTABLE)
  set(CPACK_COMPONENTS_ALL program)
  set(CPACK_RPM_PROGRAM_PACKAGE_NAME ibscope-portable)
  set(CPACK_RPM_PROGRAM_PACKAGE_CONFLICTS ibscope)
  set(CPACK_RPM_PACKAGE_LICENSE "BSD-2-Clause AND LicenseRef-Bundled")
  # Its libraries are its own: it neither offers them to other packages nor asks for them.
  set(CPACK_RPM_PACKAGE_AUTOREQPROV no)
  set(CPACK_RPM_PROGRAM_PACKAGE_REQUIRES "glibc >= 2.28")
endif()
