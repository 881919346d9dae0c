pkg_search_module(LUA REQUIRED IMPORTED_TARGET lua5.4 lua-5.4 lua54 lua>=5.4)
# Only their headers: watch/late_library.h loads them when they are needed.
pkg_check_modules(HTTP REQUIRED libcurl>=7.66 libmicrohttpd>=0.9.71)

# Everything but main(), so that unit tests and fuzz targets can link it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c ../lib/alert/*.c ../lib/sources/*.c)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c)
add_library(ibscope_cli STATIC ${sources})
target_link_libraries(ibscope_cli PUBLIC ibscope_capture PkgConfig::LUA ${CMAKE_DL_LIBS})
target_include_directories(ibscope_cli SYSTEM PRIVATE ${HTTP_INCLUDE_DIRS})

# Each FILE under cli/ that ends in .lua, .css or .js can be compiled in: #include "embedded/FILE.inc" gives its bytes.
file(GLOB_RECURSE assets CONFIGURE_DEPENDS ../lib/alert/*.lua *.css *.js)
foreach(asset ${assets})
  get_filename_component(name ${asset} NAME)
  file(READ ${asset} hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.inc CONTENT "${bytes}\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${asset})
endforeach()
target_include_directories(ibscope_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

option(IBSCOPE_RDMA "Use libibumad (watch --subscribe) and libibverbs (devices), where found" ON)
if(IBSCOPE_RDMA)
  pkg_check_modules(UMAD IMPORTED_TARGET libibumad)
  pkg_check_modules(VERBS IMPORTED_TARGET libibverbs)
  foreach(library UMAD VERBS)
    if(${library}_FOUND)
      target_compile_definitions(ibscope_cli PRIVATE IBSCOPE_HAVE_${library})
      target_link_libraries(ibscope_cli PRIVATE PkgConfig::${library})
    endif()
  endforeach()
endif()

add_executable(ibscope main.c)
target_link_libraries(ibscope PRIVATE ibscope_cli)
set_target_properties(ibscope PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
