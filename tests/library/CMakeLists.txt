add_executable(print_records print_records.c)
target_link_libraries(print_records PRIVATE ibscope_options ibscope_shared)

add_executable(test_api test_api.c)
target_link_libraries(test_api PRIVATE ibscope_options ibscope_shared PkgConfig::CMOCKA)
target_compile_definitions(test_api PRIVATE CAPTURES="${PROJECT_SOURCE_DIR}/captures"
                           EACH_PACKET="${CMAKE_CURRENT_SOURCE_DIR}/each_packet.lua")
add_test(NAME test_api COMMAND test_api)
