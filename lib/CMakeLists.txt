# The analysis and its records: all that the Wireshark plugin needs.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS base/*.c events/*.c analysis/*.c records/*.c)
add_library(ibscope_analysis STATIC ${sources})
target_link_libraries(ibscope_analysis PUBLIC ibscope_dissectors PkgConfig::GLIB m ${CMAKE_DL_LIBS})

# Packing their scalar stores into vectors costs these two loops more than it saves.
set_source_files_properties(analysis/digest/plain_frames.c analysis/qp/fast_path.c
                            PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)

pkg_check_modules(ISAL IMPORTED_TARGET libisal)
if(ISAL_FOUND)
  target_compile_definitions(ibscope_analysis PRIVATE IBSCOPE_HAVE_ISAL)
  target_link_libraries(ibscope_analysis PRIVATE PkgConfig::ISAL)
else()
  find_package(ZLIB REQUIRED)
  target_link_libraries(ibscope_analysis PRIVATE ZLIB::ZLIB)
endif()

pkg_check_modules(CAPTURE REQUIRED IMPORTED_TARGET libpcap zlib libzstd liblzma liblz4)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS capture/*.c engine/*.c logs/*.c)
add_library(ibscope_capture STATIC ${sources})
target_link_libraries(ibscope_capture PUBLIC ibscope_analysis PkgConfig::CAPTURE Threads::Threads)

# Apart, since Wireshark has another version of Lua in the plugin's process.
pkg_search_module(LUA REQUIRED IMPORTED_TARGET lua5.4 lua-5.4 lua54 lua>=5.4)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS alert/*.c)
add_library(ibscope_alert STATIC ${sources})
target_link_libraries(ibscope_alert PUBLIC ibscope_analysis PkgConfig::LUA)
ibscope_embed(ibscope_alert alert/default_rules.lua)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS sources/*.c)
add_library(ibscope_sources STATIC ${sources})
target_link_libraries(ibscope_sources PUBLIC ibscope_analysis)
ibscope_use_late_library(ibscope_sources IBSCOPE_RDMA UMAD libibumad)
