/* Requests and their answers, the summary, and the findings mad_unanswered and mad_error. */
#include "tests/unit/management_bench.h"

enum {
    SMP = 0x01,
    SA = 0x03,
    CM = 0x07,
    DIRECTED = 0x81,
    GET = 0x01,
    SET = 0x02,
    SEND = 0x03,
    GET_RESP = 0x81,
    NODE_INFO = 0x11,
    PATH_RECORD = 0x35,
    MC_MEMBER = 0x38,
    REQ = 0x10,
    MRA,
    REJ,
    REP,
    RTU,
    DREQ,
    DREP,
    PERMISSIVE = 0xFFFF,
};

static struct mad directed(uint8_t method, uint64_t id, uint8_t last_port)
{
    struct mad mad = mad_of(DIRECTED, method, NODE_INFO, id);
    put(&mad, 4, 4, (method & 0x80 ? 0x80000000 : 0) | 2);
    put(&mad, 32, 4, 0xFFFFFFFF);
    put(&mad, 129, 2, 0x0100 | last_port);
    return mad;
}

static void an_answer_is_linked_to_the_first_try(void **state)
{
    struct bench *bench = *state;
    struct mad request = mad_of(SMP, GET, NODE_INFO, 7);
    assert_int_equal(send_mad(bench, HOST, AGENT, request).marks, 0);
    wait_ms(bench, 1000);
    struct ibs_verdict retry = send_mad(bench, HOST, AGENT, request);
    assert_int_equal(retry.marks, IBS_MARK_MAD_RETRY);
    assert_int_equal(retry.request, 1);
    wait_ms(bench, 3);
    struct ibs_verdict answer = send_mad(bench, AGENT, HOST, with_method(request, GET_RESP));
    assert_int_equal(answer.request, 1);
    assert_int_equal(answer.latency_ns, 1003000000);
    assert_int_equal(finish(bench), 0);

    g_autoptr(GPtrArray) rows = ibs_management_rows(bench->management);
    const struct ibs_mad_row *row = rows->pdata[0];
    assert_int_equal(rows->len, 1);
    assert_true(row->requests == 1 && row->retries == 1 && row->answered == 1 && row->unanswered == 0);
    assert_int_equal(row->latency_ns.max, 1003000000);
}

static void one_id_is_told_apart_by_requester_class_and_responder(void **state)
{
    struct bench *bench = *state;
    struct mad request = mad_of(SMP, GET, NODE_INFO, 7);
    send_mad(bench, HOST, AGENT, request);
    send_mad(bench, SM, AGENT, request);
    send_mad(bench, HOST, AGENT + 1, request);
    send_mad(bench, HOST, AGENT, mad_of(SA, GET, NODE_INFO, 7));
    assert_int_equal(totals(bench)->retries, 0);
    assert_int_equal(send_mad(bench, AGENT, HOST, mad_of(SA, GET_RESP, NODE_INFO, 7)).request, 4);
    assert_int_equal(send_mad(bench, AGENT, HOST, with_method(request, GET_RESP)).request, 1);
    assert_int_equal(send_mad(bench, AGENT + 1, HOST, with_method(request, GET_RESP)).request, 3);
    assert_int_equal(send_mad(bench, AGENT, SM, with_method(request, GET_RESP)).request, 2);
    assert_int_equal(send_mad(bench, AGENT, SM, with_method(request, GET_RESP)).request, 0);
    wait_ms(bench, 10);
    assert_int_equal(totals(bench)->stray_responses, 1);
}

static void directed_routes_match_by_path(void **state)
{
    struct bench *bench = *state;
    send_mad(bench, PERMISSIVE, PERMISSIVE, directed(GET, 7, 9));
    send_mad(bench, PERMISSIVE, PERMISSIVE, directed(GET, 7, 10));
    assert_int_equal(send_mad(bench, PERMISSIVE, PERMISSIVE, directed(GET_RESP, 7, 10)).request, 2);
    wait_ms(bench, 300);
    assert_int_equal(finish(bench), 1);
    assert_string_equal(finding_at(bench, 0)->message,
                        "SubnDR Get(NodeInfo) to dr:0,1,9 got no answer (transaction ID 0x0000000000000007, SL 0)");
}

static void silence_is_told_when_the_wait_is_over(void **state)
{
    struct bench *bench = *state;
    answered_query(bench);
    send_mad(bench, HOST, SM, mad_of(SMP, GET, 0x20, 7));
    wait_ms(bench, 1980);
    assert_int_equal(bench->heard->len, 0);
    wait_ms(bench, 20);
    assert_int_equal(bench->heard->len, 1);
    assert_string_equal(bench->heard->pdata[0],
                        "warning mad_unanswered|lid:1|Subn Get(SMInfo) from lid:15 to lid:1 got no answer "
                        "(transaction ID 0x0000000000000007, SL 0)");
}

static void a_young_request_is_no_fault(void **state)
{
    struct bench *bench = *state;
    answered_query(bench);
    send_mad(bench, HOST, SM, mad_of(SA, GET, PATH_RECORD, 7));
    wait_ms(bench, 750);
    send_mad(bench, HOST, AGENT, mad_of(SMP, GET, NODE_INFO, 8));
    wait_ms(bench, 249);
    assert_int_equal(finish(bench), 0);
}

static void a_slow_sa_still_answers(void **state)
{
    struct bench *bench = *state;
    answered_query(bench);
    send_mad(bench, HOST, SM, mad_of(SA, GET, PATH_RECORD, 7));
    wait_ms(bench, 15000);
    assert_int_equal(send_mad(bench, SM, HOST, mad_of(SA, GET_RESP, PATH_RECORD, 7)).request, 3);
    assert_int_equal(finish(bench), 0);
}

static void one_direction_is_no_fault_unless_the_requester_keeps_asking(void **state)
{
    struct bench *bench = *state;
    for (uint64_t id = 1; id <= 3; id++)
        for (uint64_t try = 0; try < id; try++)
            send_mad(bench, HOST, AGENT, mad_of(SMP, GET, NODE_INFO, id));
    send_mad(bench, HOST, SM, mad_of(SMP, GET_RESP, NODE_INFO, 99));
    wait_ms(bench, 60000);
    assert_int_equal(finish(bench), 1);
    assert_string_equal(
        finding_at(bench, 0)->message,
        "Subn Get(NodeInfo) from lid:15 to lid:22 got no answer in 3 tries (transaction ID 0x0000000000000003, SL 0)");
    assert_int_equal(finding_at(bench, 0)->frame, 4);
}

static void some_methods_need_no_answer(void **state)
{
    struct bench *bench = *state;
    answered_query(bench);
    send_mad(bench, HOST, AGENT, mad_of(0x05, SEND, 0x20, 1));
    send_mad(bench, HOST, AGENT, mad_of(0x0A, 0x40, 0x20, 2));
    wait_ms(bench, 60000);
    assert_int_equal(finish(bench), 0);
    assert_int_equal(totals(bench)->requests, 3);
}

static void a_connection_uses_one_id_for_all_its_messages(void **state)
{
    struct bench *bench = *state;
    send_mad(bench, HOST, AGENT, mad_of(CM, SEND, REQ, 7));
    assert_int_equal(send_mad(bench, AGENT, HOST, mad_of(CM, SEND, MRA, 7)).request, 1);
    assert_int_equal(send_mad(bench, AGENT, HOST, mad_of(CM, SEND, REP, 7)).request, 1);
    assert_int_equal(send_mad(bench, AGENT, HOST, mad_of(CM, SEND, REP, 7)).marks, IBS_MARK_MAD_RETRY);
    assert_int_equal(send_mad(bench, HOST, AGENT, mad_of(CM, SEND, RTU, 7)).request, 3);
    assert_int_equal(send_mad(bench, HOST, AGENT, mad_of(CM, SEND, DREQ, 7)).request, 0);
    assert_int_equal(send_mad(bench, AGENT, HOST, mad_of(CM, SEND, DREP, 7)).request, 6);
    send_mad(bench, HOST, AGENT, mad_of(CM, SEND, REQ, 8));
    assert_int_equal(send_mad(bench, AGENT, HOST, mad_of(CM, SEND, REJ, 8)).request, 8);
    send_mad(bench, HOST, AGENT, mad_of(CM, SEND, REQ, 9));
    send_mad(bench, AGENT, HOST, mad_of(CM, SEND, REP, 9));      /* data may stand in for its RTU */
    send_mad(bench, HOST + 1, AGENT, mad_of(CM, SEND, REQ, 10)); /* nothing is ever seen to reach this host */
    wait_ms(bench, 60000);
    assert_int_equal(finish(bench), 0);
}

static void a_req_is_retried_at_linux_s_pace(void **state)
{
    struct bench *bench = *state;
    for (int try = 0; try < 16; try++) {
        send_mad(bench, HOST, AGENT, mad_of(CM, SEND, REQ, 7));
        wait_ms(bench, 4300);
    }
    assert_int_equal(finish(bench), 1);
    assert_true(totals(bench)->requests == 1 && totals(bench)->retries == 15 && totals(bench)->unanswered == 1);
}

static void equal_failures_fold_with_the_worst_port_first(void **state)
{
    struct bench *bench = *state;
    answered_query(bench);
    for (uint32_t i = 0; i < 5000; i++)
        send_mad(bench, HOST, i < 3000 ? 100 + i % 20 : 119, mad_of(SMP, GET, NODE_INFO, i));
    wait_ms(bench, 3000);
    assert_int_equal(finish(bench), 1);
    const struct ibs_finding *finding = finding_at(bench, 0);
    assert_true(finding->count == 5000 && finding->subject_count == 20 && finding->frame == 3);
    assert_string_equal(finding->subjects->pdata[0], "lid:119");
    assert_int_equal(bench->heard->len, 5000);
}

static void everyday_statuses_are_no_warning(void **state)
{
    static const struct {
        uint8_t mgmt_class, method;
        uint32_t attribute, status;
        enum ibs_severity severity;
    } cases[] = {
        {SA, GET, PATH_RECORD, 0x0300, IBS_INFO},    {SA, GET, PATH_RECORD, 0x0100, IBS_WARNING},
        {SA, SET, MC_MEMBER, 0x0600, IBS_INFO},      {SA, SET, MC_MEMBER, 0x0200, IBS_WARNING},
        {SA, GET, PATH_RECORD, 0x0600, IBS_WARNING}, {SMP, GET, 0x12, 0x000C, IBS_INFO},
        {SMP, SET, 0x12, 0x000C, IBS_WARNING},       {SMP, GET, 0xFF90, 0x001C, IBS_INFO},
        {SMP, SET, 0x15, 0x001C, IBS_WARNING},       {SMP, GET, 0x15, 0x0001, IBS_INFO},
    };
    struct bench *bench = *state;
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct mad request = mad_of(cases[i].mgmt_class, cases[i].method, cases[i].attribute, i);
        send_mad(bench, HOST, SM, request);
        struct ibs_verdict verdict =
            send_mad(bench, SM, HOST, with_status(with_method(request, GET_RESP), cases[i].status));
        assert_int_equal(ibs_finding_set_has(&verdict.findings, IBS_FINDING_MAD_ERROR), cases[i].severity != IBS_INFO);
    }
    assert_int_equal(finish(bench), G_N_ELEMENTS(cases));
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(finding_at(bench, i)->severity, cases[finding_at(bench, i)->frame / 2 - 1].severity);
    assert_string_equal(finding_at(bench, 0)->message,
                        "SubnAdm Get(PathRecord) from lid:15 to lid:1 was answered \"no resources\"");
}

static void the_busiest_requester_comes_first_with_what_it_asks(void **state)
{
    struct bench *bench = *state;
    answered_query(bench);
    for (uint32_t i = 0; i < 100; i++)
        send_mad(bench, 77, SM, mad_of(SA, GET, i % 3 ? PATH_RECORD : MC_MEMBER, i));
    g_autoptr(GPtrArray) requesters = ibs_management_requesters(bench->management);
    const struct ibs_requester *busiest = requesters->pdata[0];
    assert_int_equal(requesters->len, 2);
    assert_true(busiest->peer.address.bytes[1] == 77 && busiest->requests == 100);
    assert_int_equal(busiest->topic.attribute_id, PATH_RECORD);
    assert_in_range(busiest->topic_requests, 51, 66);
}

static void a_flood_stays_within_the_limits_and_raises_no_alarm(void **state)
{
    struct bench *bench = *state;
    answered_query(bench);
    for (uint32_t i = 0; i < 140000; i++)
        send_mad(bench, 1 + i % 40000, SM, mad_of((uint8_t)(0x09 + i / 40000), GET, i % 5000, i));
    assert_int_equal(finish(bench), 0);
    g_autoptr(GPtrArray) rows = ibs_management_rows(bench->management);
    uint64_t listed = 0;
    for (guint i = 0; i < rows->len; i++)
        listed += ((const struct ibs_mad_row *)rows->pdata[i])->requests;
    assert_int_equal(rows->len, 4096);
    assert_int_equal(listed + totals(bench)->unlisted, 140001);
    assert_int_equal(totals(bench)->forgotten_requesters, 140001 - 131072);
}

static void a_cut_mad_still_matches_by_its_header(void **state)
{
    struct bench *bench = *state;
    for (uint32_t size = 0; size <= IBS_MAD_BYTES; size++) {
        send_cut(bench, PERMISSIVE, PERMISSIVE, directed(GET, size, 9), size);
        struct ibs_verdict verdict = send_cut(bench, PERMISSIVE, PERMISSIVE, directed(GET_RESP, size, 9), size);
        assert_int_equal(verdict.request, size < 24 ? 0 : bench->frame - 1);
    }
    assert_int_equal(totals(bench)->too_short, 2 * 24);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(an_answer_is_linked_to_the_first_try),
        BENCH_TEST(one_id_is_told_apart_by_requester_class_and_responder),
        BENCH_TEST(directed_routes_match_by_path),
        BENCH_TEST(silence_is_told_when_the_wait_is_over),
        BENCH_TEST(a_young_request_is_no_fault),
        BENCH_TEST(a_slow_sa_still_answers),
        BENCH_TEST(one_direction_is_no_fault_unless_the_requester_keeps_asking),
        BENCH_TEST(some_methods_need_no_answer),
        BENCH_TEST(a_connection_uses_one_id_for_all_its_messages),
        BENCH_TEST(a_req_is_retried_at_linux_s_pace),
        BENCH_TEST(equal_failures_fold_with_the_worst_port_first),
        BENCH_TEST(everyday_statuses_are_no_warning),
        BENCH_TEST(the_busiest_requester_comes_first_with_what_it_asks),
        BENCH_TEST(a_flood_stays_within_the_limits_and_raises_no_alarm),
        BENCH_TEST(a_cut_mad_still_matches_by_its_header),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
