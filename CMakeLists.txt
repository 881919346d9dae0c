cmake_minimum_required(VERSION 3.16)
project(ibscope VERSION 0.1.0 LANGUAGES C DESCRIPTION "InfiniBand and RoCE packet dissector and traffic analyzer")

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
set(IBSCOPE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

if(IBSCOPE_SANITIZE)
  add_compile_options(-fsanitize=${IBSCOPE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${IBSCOPE_SANITIZE})
endif()

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.72)

add_library(ibscope_options INTERFACE)
target_include_directories(ibscope_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(ibscope_options INTERFACE _GNU_SOURCE _FILE_OFFSET_BITS=64
                           IBSCOPE_VERSION="${PROJECT_VERSION}")
target_compile_options(ibscope_options INTERFACE -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wvla
                       -Wstrict-prototypes -Wmissing-prototypes $<$<BOOL:${IBSCOPE_WERROR}>:-Werror>)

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
