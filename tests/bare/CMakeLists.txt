# The program as it is built with no optional library: these objects take the place of those in the archives.
set(sources cli/main.c cli/devices/verbs.c cli/watch/metrics_server.c cli/watch/sinks/http.c
            lib/sources/subscription/mad_port.c)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/)
add_executable(ibscope_bare ${sources})
target_link_libraries(ibscope_bare PRIVATE ibscope_cli)
