# Only their headers: watch/late_library.h loads them when they are needed.
pkg_check_modules(HTTP REQUIRED libcurl>=7.66 libmicrohttpd>=0.9.71)

# Everything but main(), so that unit tests and fuzz targets can link it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c)
add_library(ibscope_cli STATIC ${sources})
target_link_libraries(ibscope_cli PUBLIC ibscope_capture ibscope_alert ibscope_sources ${CMAKE_DL_LIBS})
target_include_directories(ibscope_cli SYSTEM PRIVATE ${HTTP_INCLUDE_DIRS})
file(GLOB_RECURSE assets CONFIGURE_DEPENDS *.css *.js)
ibscope_embed(ibscope_cli ${assets})
ibscope_use_rdma_library(ibscope_cli VERBS libibverbs)

add_executable(ibscope main.c)
target_link_libraries(ibscope PRIVATE ibscope_cli)
set_target_properties(ibscope PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
