file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(ibscope_dissectors STATIC ${sources})
target_link_libraries(ibscope_dissectors PUBLIC ibscope_options)
