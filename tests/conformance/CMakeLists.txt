# The field tables against themselves, and against software that shares no code with them.
function(add_conformance_test name)
  add_executable(${name} ${name}.c ${ARGN})
  target_link_libraries(${name} PRIVATE ibscope_analysis PkgConfig::CMOCKA)
  set_source_files_properties(${name}.c ${ARGN} PROPERTIES COMPILE_OPTIONS "-Wno-conversion;-Wno-unused-parameter")
  add_test(NAME ${name} COMMAND ${name})
endfunction()

add_conformance_test(test_layouts)

pkg_check_modules(IBMAD IMPORTED_TARGET libibmad)
find_path(OPENSM_INCLUDE_DIR iba/ib_types.h PATH_SUFFIXES infiniband)
if(NOT IBMAD_FOUND OR NOT OPENSM_INCLUDE_DIR)
  message(STATUS "libibmad or OpenSM's ib_types.h was not found: the MAD layouts are not compared with them")
  return()
endif()

add_conformance_test(test_mad_constants)
add_conformance_test(test_mad_fields sample.c libibmad.c opensm_smp.c opensm_sa.c opensm_services.c)
target_compile_definitions(test_mad_fields PRIVATE MANUAL="${CMAKE_CURRENT_SOURCE_DIR}/README.md")
foreach(name test_mad_constants test_mad_fields)
  target_include_directories(${name} SYSTEM PRIVATE ${OPENSM_INCLUDE_DIR})
  target_link_libraries(${name} PRIVATE PkgConfig::IBMAD)
endforeach()
