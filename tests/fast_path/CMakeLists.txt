# A program that links this says at its end how many packets took the fast path, which no result shows.
add_library(fast_path_counter OBJECT counter.c)
target_link_libraries(fast_path_counter PUBLIC ibscope_analysis)
target_link_options(fast_path_counter INTERFACE LINKER:--wrap=ibs_qps_feed_block
                    LINKER:--wrap=ibs_analysis_count_fast_packets)

add_executable(ibscope_counting ${PROJECT_SOURCE_DIR}/cli/main.c)
target_link_libraries(ibscope_counting PRIVATE fast_path_counter ibscope_cli)
