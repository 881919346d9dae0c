cmake_minimum_required(VERSION 3.16)
project(ibscope VERSION 0.2.0 LANGUAGES C DESCRIPTION "InfiniBand and RoCE packet dissector and traffic analyzer")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

option(IBSCOPE_WERROR "Treat compiler warnings as errors" OFF)
option(IBSCOPE_TESTS "Build the tests, where their libraries are found" ON)
option(IBSCOPE_RDMA "Use libibumad (watch --subscribe) and libibverbs (devices), where found" ON)
option(IBSCOPE_HTTP "Use libcurl (HTTP sinks) and libmicrohttpd (watch --metrics), where found" ON)
set(IBSCOPE_PORTABLE "" CACHE PATH "For scripts/package: the conda environment whose libraries the program carries")
set(IBSCOPE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

if(IBSCOPE_SANITIZE)
  add_compile_options(-fsanitize=${IBSCOPE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${IBSCOPE_SANITIZE})
endif()

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(GLIB IMPORTED_TARGET glib-2.0>=2.68)
if(NOT GLIB_FOUND)
  message(FATAL_ERROR "ibscope needs GLib 2.68 or later, with its headers (libglib2.0-dev or glib2-devel). Where the "
                      "system's is older, as on RHEL 8, 'scripts/package portable' brings its own: see docs/installing.md.")
endif()
target_compile_definitions(PkgConfig::GLIB INTERFACE GLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_68
                           GLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_68)

add_library(ibscope_options INTERFACE)
target_include_directories(ibscope_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(ibscope_options INTERFACE _GNU_SOURCE _FILE_OFFSET_BITS=64
                           IBSCOPE_VERSION="${PROJECT_VERSION}")
target_compile_options(ibscope_options INTERFACE -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wvla
                       -Wstrict-prototypes -Wmissing-prototypes $<$<BOOL:${IBSCOPE_WERROR}>:-Werror>)

# For each file, #include "embedded/NAME.inc" gives its bytes to the target's sources.
function(ibscope_embed target)
  foreach(asset ${ARGN})
    get_filename_component(name ${asset} NAME)
    file(READ ${asset} hex HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
    file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.inc CONTENT "${bytes}\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${asset})
  endforeach()
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

# Where the library is wanted and found, defines IBSCOPE_HAVE_NAME. Only its headers are used: lib/base/late_library.h
# loads it when it is needed.
function(ibscope_use_late_library target wanted name module)
  if(${wanted})
    pkg_check_modules(${name} ${module})
  endif()
  if(${wanted} AND ${name}_FOUND)
    target_compile_definitions(${target} PRIVATE IBSCOPE_HAVE_${name})
    target_include_directories(${target} SYSTEM PRIVATE ${${name}_INCLUDE_DIRS})
  elseif(${wanted})
    message(NOTICE "${module} was not found: what needs it is left out.")
  endif()
endfunction()

add_subdirectory(dissectors)
add_subdirectory(lib)
add_subdirectory(lib/api)
add_subdirectory(cli)
add_subdirectory(plugins/wireshark)
add_subdirectory(packaging)
if(IBSCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
