# The public library. Its version script alone decides what is exported.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(ibscope_shared SHARED ${sources})
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/ibscope.map)
set_target_properties(ibscope_shared PROPERTIES
  OUTPUT_NAME ibscope EXPORT_NAME ibscope SOVERSION 1 VERSION 1.1.0 C_VISIBILITY_PRESET default
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib LINK_DEPENDS ${exports})
target_include_directories(ibscope_shared PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/lib/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(ibscope_shared PRIVATE ibscope_capture ibscope_alert)
target_link_options(ibscope_shared PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined-version)
if(NOT IBSCOPE_SANITIZE)
  target_link_options(ibscope_shared PRIVATE LINKER:--no-undefined)
endif()
