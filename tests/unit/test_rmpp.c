/* RMPP reassembly. The segments are built as Linux's mad_rmpp.c sends them. */
#include "tests/unit/management_bench.h"

enum {
    SA = 0x03,
    VENDOR = 0x30,
    GET_TABLE = 0x12,
    GET_TABLE_RESP = 0x92,
    PATH_RECORD = 0x35,
    DATA = 1,
    ACK,
    STOP,
    ABORT,
    ACTIVE = 1,
    FIRST = 2,
    LAST = 4,
    PAYLOAD = 220,
    SA_HEADERS = 56,
    VENDOR_HEADERS = 40,
};

static uint8_t table_byte(uint32_t offset)
{
    return (uint8_t)(offset % 251 + 1);
}

static struct mad segment_of(uint8_t mgmt_class, uint64_t id, uint32_t data_bytes, uint32_t number)
{
    uint32_t headers = mgmt_class == SA ? SA_HEADERS : VENDOR_HEADERS;
    uint32_t each = IBS_MAD_BYTES - headers;
    uint32_t count = MAX((data_bytes + each - 1) / each, 1);
    uint32_t pad = count * each - data_bytes;
    struct mad mad = mad_of(mgmt_class, GET_TABLE_RESP, PATH_RECORD, id);
    put(&mad, 24, 3, 1 << 16 | DATA << 8 | ACTIVE | (number == 1 ? FIRST : 0) | (number == count ? LAST : 0));
    put(&mad, 28, 4, number);
    put(&mad, 32, 4, number == count ? PAYLOAD - pad : number == 1 ? count * PAYLOAD - pad : 0);
    if (mgmt_class == SA)
        put(&mad, 44, 2, 64 / 8);
    for (uint32_t i = 0; i < each; i++)
        mad.bytes[headers + i] = table_byte((number - 1) * each + i);
    return mad;
}

static struct ibs_verdict send_segment(struct bench *bench, uint32_t data_bytes, uint32_t number)
{
    return send_mad(bench, SM, HOST, segment_of(SA, 7, data_bytes, number));
}

static struct mad control(uint8_t method, uint32_t type, uint32_t status)
{
    struct mad mad = mad_of(SA, method, PATH_RECORD, 7);
    put(&mad, 24, 4, 1U << 24 | type << 16 | ACTIVE << 8 | status);
    return mad;
}

static void ask(struct bench *bench)
{
    send_mad(bench, HOST, SM, mad_of(SA, GET_TABLE, PATH_RECORD, 7));
}

static void assert_whole(struct ibs_verdict verdict, uint32_t headers, uint32_t data_bytes)
{
    assert_int_equal(verdict.reassembled_size, headers + data_bytes);
    for (uint32_t i = 0; i < data_bytes; i++)
        assert_int_equal(verdict.reassembled[headers + i], table_byte(i));
}

static void a_table_is_one_answer_with_all_its_records(void **state)
{
    struct bench *bench = *state;
    ask(bench);
    assert_null(send_segment(bench, 7 * 64, 1).reassembled);
    assert_int_equal(send_mad(bench, HOST, SM, control(GET_TABLE, ACK, 0)).marks, 0);
    assert_int_equal(send_segment(bench, 7 * 64, 2).request, 1);
    wait_ms(bench, 5);
    struct ibs_verdict last = send_segment(bench, 7 * 64, 3);
    assert_whole(last, SA_HEADERS, 7 * 64);
    assert_true(last.request == 1 && last.latency_ns == 5000000);
    struct ibs_header table;
    assert_true(ibs_mad_attribute(last.reassembled, last.reassembled_size, &table));
    assert_int_equal(table.size / table.stride, 7);
    send_mad(bench, HOST, SM, control(GET_TABLE, ACK, 0));
    wait_ms(bench, 60000);
    assert_int_equal(finish(bench), 0);
    assert_true(totals(bench)->requests == 1 && totals(bench)->answered == 1 && totals(bench)->stray_responses == 0);
    assert_true(totals(bench)->rmpp_completed == 1 && totals(bench)->rmpp_incomplete == 0);
}

static void every_length_comes_out_exact(void **state)
{
    struct bench *bench = *state;
    for (uint32_t size = 217; size < 700; size++) {
        struct ibs_verdict verdict = {0};
        for (uint32_t number = 1; number <= (size + 199) / 200; number++)
            verdict = send_mad(bench, SM, HOST, segment_of(SA, size, size, number));
        assert_whole(verdict, SA_HEADERS, size);
        for (uint32_t number = 1; number <= (size + 215) / 216; number++)
            verdict = send_mad(bench, SM, HOST, segment_of(VENDOR, size, size, number));
        assert_whole(verdict, VENDOR_HEADERS, size);
    }
}

static void a_gap_is_filled_by_a_resend_and_repeats_count_once(void **state)
{
    struct bench *bench = *state;
    ask(bench);
    static const uint32_t numbers[] = {1, 1, 2, 4, 5, 4};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        assert_null(send_segment(bench, 1000, numbers[i]).reassembled);
    assert_whole(send_segment(bench, 1000, 3), SA_HEADERS, 1000);
    struct ibs_verdict late = send_segment(bench, 1000, 5);
    assert_true(!late.reassembled && late.marks == IBS_MARK_MAD_RETRY);
    assert_true(totals(bench)->rmpp_repeated_segments == 3 && totals(bench)->rmpp_completed == 1);
    assert_true(totals(bench)->answered == 1 && totals(bench)->stray_responses == 0);
}

static void a_segment_that_the_capture_missed_leaves_it_incomplete_but_answered(void **state)
{
    struct bench *bench = *state;
    answered_query(bench);
    ask(bench);
    assert_int_equal(send_segment(bench, 600, 2).request, 3);
    assert_null(send_segment(bench, 600, 3).reassembled);
    assert_null(send_cut(bench, SM, HOST, segment_of(SA, 7, 600, 1), 100).reassembled);
    wait_ms(bench, 41000);
    assert_int_equal(totals(bench)->rmpp_incomplete, 1);
    assert_int_equal(finish(bench), 0);
}

static void either_side_can_abort(void **state)
{
    struct bench *bench = *state;
    ask(bench);
    send_segment(bench, 400, 1);
    send_mad(bench, HOST, SM, control(GET_TABLE, STOP, 1));
    assert_null(send_segment(bench, 400, 2).reassembled);
    ask(bench);
    send_segment(bench, 400, 1);
    send_mad(bench, SM, HOST, control(GET_TABLE_RESP, ABORT, 126));
    assert_int_equal(finish(bench), 2);
    assert_true(totals(bench)->rmpp_aborted == 2 && totals(bench)->rmpp_incomplete == 0);
    assert_int_equal(finding_at(bench, 1)->severity, IBS_WARNING);
    assert_string_equal(finding_at(bench, 1)->message, "SubnAdm GetTable(PathRecord) with lid:15 was broken off by "
                                                       "lid:1 with RMPP status 126 (too many retries)");
}

static void transfers_to_two_hosts_with_one_id_stay_apart(void **state)
{
    struct bench *bench = *state;
    send_segment(bench, 300, 1);
    send_mad(bench, SM, AGENT, segment_of(SA, 7, 390, 1));
    assert_whole(send_mad(bench, SM, AGENT, segment_of(SA, 7, 390, 2)), SA_HEADERS, 390);
    assert_whole(send_segment(bench, 300, 2), SA_HEADERS, 300);
}

static void a_request_of_several_segments_is_one_request(void **state)
{
    struct bench *bench = *state;
    send_mad(bench, HOST, SM, with_method(segment_of(SA, 7, 300, 1), 0x14));
    send_mad(bench, SM, HOST, control(0x94, ACK, 0));
    assert_whole(send_mad(bench, HOST, SM, with_method(segment_of(SA, 7, 300, 2), 0x14)), SA_HEADERS, 300);
    assert_int_equal(totals(bench)->answered, 0);
    assert_int_equal(send_mad(bench, SM, HOST, with_method(segment_of(SA, 7, 64, 1), 0x94)).request, 1);
    assert_true(totals(bench)->requests == 1 && totals(bench)->retries == 0);
}

static void impossible_segments_are_left_out(void **state)
{
    struct bench *bench = *state;
    send_segment(bench, 400, 1);
    static const uint32_t numbers[] = {0, 5000, UINT32_MAX};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        assert_null(send_segment(bench, 400, numbers[i]).reassembled);
    struct mad also_first = segment_of(SA, 7, 400, 2);
    also_first.bytes[26] |= FIRST;
    assert_null(send_mad(bench, SM, HOST, also_first).reassembled);
    assert_whole(send_segment(bench, 400, 2), SA_HEADERS, 400);
}

static void a_transfer_past_32_mib_is_dropped(void **state)
{
    struct bench *bench = *state;
    struct mad mad = segment_of(SA, 7, 40 << 20, 2);
    send_segment(bench, 40 << 20, 1);
    for (uint32_t number = 2; number <= ((32 << 20) - SA_HEADERS) / 200 + 1; number++) {
        assert_int_equal(totals(bench)->rmpp_too_large, 0);
        put(&mad, 28, 4, number);
        send_mad(bench, SM, HOST, mad);
    }
    assert_int_equal(totals(bench)->rmpp_too_large, 1);
}

static void the_idlest_transfers_make_room_at_64_mib(void **state)
{
    struct bench *bench = *state;
    for (uint64_t id = 100; id < 500; id++)
        send_mad(bench, SM, HOST, segment_of(SA, id, 1 << 20, 1000));
    assert_int_equal(totals(bench)->rmpp_too_large, 400 - (64 << 20) / (SA_HEADERS + 1000 * 200));
    send_segment(bench, 400, 1);
    assert_whole(send_segment(bench, 400, 2), SA_HEADERS, 400);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(a_table_is_one_answer_with_all_its_records),
        BENCH_TEST(every_length_comes_out_exact),
        BENCH_TEST(a_gap_is_filled_by_a_resend_and_repeats_count_once),
        BENCH_TEST(a_segment_that_the_capture_missed_leaves_it_incomplete_but_answered),
        BENCH_TEST(either_side_can_abort),
        BENCH_TEST(transfers_to_two_hosts_with_one_id_stay_apart),
        BENCH_TEST(a_request_of_several_segments_is_one_request),
        BENCH_TEST(impossible_segments_are_left_out),
        BENCH_TEST(a_transfer_past_32_mib_is_dropped),
        BENCH_TEST(the_idlest_transfers_make_room_at_64_mib),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
