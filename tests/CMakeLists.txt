add_subdirectory(benchmark)

pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
if(NOT CMOCKA_FOUND)
  message(STATUS "cmocka was not found: the unit tests are not built")
  return()
endif()

# Each unit/test_NAME.c is one program.
file(GLOB programs CONFIGURE_DEPENDS unit/test_*.c)
foreach(program ${programs})
  get_filename_component(name ${program} NAME_WE)
  add_executable(${name} ${program})
  target_link_libraries(${name} PRIVATE ibscope_cli PkgConfig::CMOCKA)
  target_compile_definitions(${name} PRIVATE CAPTURES="${PROJECT_SOURCE_DIR}/captures")
  target_compile_options(${name} PRIVATE -Wno-conversion -Wno-sign-conversion -Wno-unused-parameter)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# The other folders with programs of their own.
file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
list(REMOVE_ITEM folders ${CMAKE_CURRENT_SOURCE_DIR}/benchmark/CMakeLists.txt)
foreach(folder ${folders})
  get_filename_component(folder ${folder} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
