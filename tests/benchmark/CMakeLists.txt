find_package(ZLIB REQUIRED)
add_executable(workload workload.c connections.c output.c wire.c)
target_link_libraries(workload PRIVATE ibscope_options PkgConfig::GLIB ZLIB::ZLIB)

add_executable(ibscope_timed EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/cli/main.c serial_share.c)
target_link_libraries(ibscope_timed PRIVATE ibscope_cli)
foreach(function ibs_read_ahead_next ibs_read_ahead_peek ibs_read_ahead_share ibs_inputs_fill)
  target_link_options(ibscope_timed PRIVATE LINKER:--wrap=${function})
endforeach()
