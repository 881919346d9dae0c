find_package(ZLIB REQUIRED)
add_executable(workload workload.c connections.c output.c wire.c)
target_link_libraries(workload PRIVATE ibscope_options PkgConfig::GLIB ZLIB::ZLIB)
