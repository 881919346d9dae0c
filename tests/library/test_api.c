/* The public library's contract, through its exports alone. Expected values are from the samples' expected.json. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <ibscope/ibscope.h>

/* Programs hold these values, and the ABI baseline cannot see macros. */
_Static_assert(IBS_OPEN_VERIFY_CRC == 1, "a released flag");
_Static_assert(IBS_OPEN_REDACT_KEYS == 2, "a released flag");

static uint64_t number(struct ibs_record *record, const char *name)
{
    uint64_t value = 0;
    assert_true(ibs_record_number(record, name, &value));
    return value;
}

static void assert_unusable(struct ibs_capture *capture, const char *cause)
{
    assert_null(ibs_capture_next_packet(capture));
    assert_int_equal(ibs_capture_status(capture), IBS_STATUS_UNUSABLE);
    assert_non_null(strstr(ibs_capture_message(capture), cause));
    assert_null(ibs_record_name(ibs_capture_totals(capture), 0));
    assert_null(ibs_capture_qp(capture, 0));
    assert_null(ibs_capture_finding(capture, 0));
    assert_null(ibs_capture_row(capture, IBS_TABLE_CONNECTIONS, 0));
    assert_null(ibs_capture_management(capture));
    assert_null(ibs_capture_fabric(capture));
    assert_false(ibs_capture_load_fabric(capture, NULL, NULL));
    assert_false(ibs_capture_load_rules(capture, NULL, 0));
    assert_null(ibs_capture_next_alert(capture));
    ibs_capture_close(capture);
}

static void what_cannot_be_read_says_why(void **state)
{
    (void)state;
    assert_unusable(ibs_capture_open(CAPTURES "/absent.pcap", 0), "absent.pcap");
    assert_unusable(ibs_capture_open(CAPTURES "/README.md", 0), "README.md");
    assert_unusable(ibs_capture_open(CAPTURES "/roce/loss.pcap", 0x80), "0x80");
    assert_unusable(ibs_capture_open(NULL, 0), "no capture file");
    ibs_capture_close(NULL);
}

static void values_have_their_types(void **state)
{
    (void)state;
    struct ibs_capture *capture = ibs_capture_open(CAPTURES "/roce/loss.pcap", 0);
    struct ibs_record *packet;
    do
        packet = ibs_capture_next_packet(capture);
    while (packet && !ibs_record_text(packet, "reth.dma_length"));

    size_t size = 0;
    assert_memory_equal(ibs_record_bytes(packet, "ipv4.source", &size), ((uint8_t[]){192, 0, 2, 1}), 4);
    assert_int_equal(size, 4);
    assert_string_equal(ibs_record_text(packet, "ipv4.source"), "192.0.2.1");
    assert_non_null(ibs_record_bytes(packet, "payload", &size));
    assert_int_equal(size, 1024);
    assert_int_equal(number(packet, "udp.destination_port"), 4791);

    uint64_t untouched = 7;
    assert_false(ibs_record_number(packet, "ipv4.source", &untouched));
    assert_false(ibs_record_number(packet, "aeth.msn", &untouched));
    assert_false(ibs_record_number(packet, "bth", &untouched));
    assert_false(ibs_record_number(NULL, "frame", &untouched));
    assert_int_equal(untouched, 7);
    assert_null(ibs_record_bytes(packet, "bth.psn", &size));
    ibs_capture_close(capture);
}

static void results_cover_the_packets_not_walked(void **state)
{
    (void)state;
    struct ibs_capture *capture = ibs_capture_open(CAPTURES "/roce/loss.pcap", 0);
    assert_int_equal(number(ibs_capture_next_packet(capture), "frame"), 1);
    struct ibs_record *totals = ibs_capture_totals(capture);
    assert_int_equal(number(totals, "frames"), 924);
    assert_int_equal(number(totals, "rdma_frames"), 887);
    assert_null(ibs_record_text(totals, "bad_icrc"));
    assert_null(ibs_capture_next_packet(capture));
    assert_null(ibs_capture_qp(capture, SIZE_MAX));
    assert_string_equal(ibs_record_text(ibs_capture_finding(capture, 0), "kind"), "packet_loss");
    assert_int_equal(ibs_capture_status(capture), IBS_STATUS_OK);
    assert_string_equal(ibs_capture_message(capture), "");
    ibs_capture_close(capture);
}

static void the_fabric_takes_good_files_in_time(void **state)
{
    (void)state;
    struct ibs_capture *capture = ibs_capture_open(CAPTURES "/mad/queries.pcap", 0);
    assert_false(ibs_capture_load_fabric(capture, CAPTURES "/absent.topo", NULL));
    assert_unusable(capture, "absent.topo");

    capture = ibs_capture_open(CAPTURES "/mad/queries.pcap", 0);
    assert_true(ibs_capture_load_fabric(capture, NULL, NULL));
    assert_non_null(ibs_capture_next_packet(capture));
    assert_false(ibs_capture_load_fabric(capture, NULL, NULL));
    assert_unusable(capture, "before");
}

static void rows_have_their_types(void **state)
{
    (void)state;
    struct ibs_capture *capture = ibs_capture_open(CAPTURES "/mad/queries.pcap", 0);
    struct ibs_record *node = ibs_capture_row(capture, IBS_TABLE_NODES, 0);
    struct ibs_record *requester = ibs_capture_row(capture, IBS_TABLE_REQUESTERS, 0);
    assert_int_equal(number(node, "guid"), strtoull(ibs_record_text(node, "guid"), NULL, 16));
    assert_int_equal(number(node, "cut_off"), 0);

    double real = 0;
    assert_false(ibs_record_real(requester, "address", &real));
    assert_true(ibs_record_real(requester, "requests", &real));
    assert_true(real == (double)number(requester, "requests"));
    assert_false(ibs_record_number(requester, "requests_per_second", &(uint64_t){0}));
    assert_true(ibs_record_real(requester, "requests_per_second", &real));
    assert_float_equal(real, strtod(ibs_record_text(requester, "requests_per_second"), NULL), 1e-3);

    assert_null(ibs_capture_row(capture, IBS_TABLE_NODES, SIZE_MAX));
    assert_null(ibs_capture_row(capture, IBS_TABLE_CHANGES + 1, 0));
    ibs_capture_close(capture);
}

static void assert_rules_refused(const char *path, unsigned flags, const char *cause)
{
    struct ibs_capture *capture = ibs_capture_open(CAPTURES "/mad/linkflap.pcap", 0);
    assert_false(ibs_capture_load_rules(capture, (const char *[]){path, NULL}, flags));
    assert_unusable(capture, cause);
}

static void rules_that_cannot_be_loaded_say_why(void **state)
{
    (void)state;
    assert_rules_refused(CAPTURES "/absent.lua", 0, "absent.lua");
    assert_rules_refused(CAPTURES "/README.md", 0, "README.md:1");
    assert_rules_refused(NULL, IBS_RULES_NO_DEFAULTS, "no rules");
    assert_rules_refused(NULL, 0x80, "0x80");

    struct ibs_capture *capture = ibs_capture_open(CAPTURES "/mad/linkflap.pcap", 0);
    assert_null(ibs_capture_next_alert(capture));
    assert_non_null(ibs_capture_next_packet(capture));
    assert_false(ibs_capture_load_rules(capture, NULL, 0));
    assert_unusable(capture, "before");
}

static void rules_see_the_packets_that_results_pass_over(void **state)
{
    (void)state;
    struct ibs_capture *capture = ibs_capture_open(CAPTURES "/roce/loss.pcap", 0);
    assert_true(ibs_capture_load_rules(capture, (const char *[]){EACH_PACKET, NULL}, IBS_RULES_NO_DEFAULTS));
    uint64_t unseen = number(ibs_capture_totals(capture), "rdma_frames");
    assert_true(unseen > 0);
    for (struct ibs_record *alert; (alert = ibs_capture_next_alert(capture));)
        unseen -= number(alert, "count");
    assert_int_equal(unseen, 0);
    assert_null(ibs_capture_rule_warning(capture, 0));
    ibs_capture_close(capture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_cannot_be_read_says_why),
        cmocka_unit_test(values_have_their_types),
        cmocka_unit_test(results_cover_the_packets_not_walked),
        cmocka_unit_test(the_fabric_takes_good_files_in_time),
        cmocka_unit_test(rows_have_their_types),
        cmocka_unit_test(rules_that_cannot_be_loaded_say_why),
        cmocka_unit_test(rules_see_the_packets_that_results_pass_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
