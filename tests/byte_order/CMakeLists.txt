# scripts/big-endian builds this by itself. It is here so that the compiler's warnings and the linters cover it.
add_executable(decode_all decode_all.c)
target_link_libraries(decode_all PRIVATE ibscope_dissectors)
