/* Notices, their copies, their sources and their severity. */
#include "tests/unit/management_bench.h"

enum {
    SWITCH = 5,
    NEW = IBS_MARK_NOTICE,
    COPY = IBS_MARK_NOTICE_COPY,
    IN_SMP = 64,
    IN_SA = 56,
    DETAILS = 10,
};

/* Its details are laid out as in traps 129 to 131. */
static struct mad trap(uint64_t id, uint32_t number, uint32_t port)
{
    struct mad mad = mad_of(0x01, 0x05, 0x02, id);
    put(&mad, IN_SMP, 8, UINT64_C(0x81000002) << 32 | number << 16 | SWITCH);
    put(&mad, IN_SMP + DETAILS + 2, 3, SWITCH << 8 | port);
    return mad;
}

static struct mad report_of(struct mad trap, uint64_t id)
{
    struct mad mad = mad_of(0x03, 0x06, 0x02, id);
    memcpy(mad.bytes + IN_SA, trap.bytes + IN_SMP, 64);
    put(&mad, IN_SA + 8, 2, 0x9893);
    put(&mad, IN_SA + 64, 2, 0xFE80);
    return mad;
}

static uint32_t marks(struct ibs_verdict verdict)
{
    return verdict.marks & (NEW | COPY);
}

static uint32_t send_trap(struct bench *bench, struct mad mad)
{
    return marks(send_mad(bench, SWITCH, SM, mad));
}

static uint32_t send_report(struct bench *bench, struct mad mad)
{
    uint32_t result = marks(send_mad(bench, SM, HOST, mad));
    assert_int_equal(marks(send_mad(bench, HOST, SM, with_method(mad, 0x86))), 0);
    return result;
}

static void a_trap_resent_is_a_copy_until_it_is_repressed(void **state)
{
    struct bench *bench = *state;
    struct mad mad = trap(0, 129, 3);
    assert_int_equal(send_trap(bench, mad), NEW);
    wait_ms(bench, 1000);
    assert_int_equal(send_trap(bench, mad), COPY);
    struct ibs_verdict repress = send_mad(bench, SM, SWITCH, with_method(mad, 0x07));
    assert_true(marks(repress) == COPY && repress.request == 1);
    assert_int_equal(send_trap(bench, mad), NEW);
    assert_int_equal(send_mad(bench, SM, SWITCH, mad_of(0x01, 0x07, 0x02, 0)).request, 4);
    assert_int_equal(finish(bench), 1);
    assert_int_equal(finding_at(bench, 0)->kind, IBS_FINDING_TRAP);
}

static void a_trap_that_is_never_repressed_counts_again_after_five_seconds(void **state)
{
    struct bench *bench = *state;
    for (int second = 0; second <= 10; second++) {
        assert_int_equal(send_trap(bench, trap(9, 129, 3)), second % 5 ? COPY : NEW);
        wait_ms(bench, 1000);
    }
    assert_int_equal(finish(bench), 2);
    assert_int_equal(finding_at(bench, 1)->kind, IBS_FINDING_MAD_UNANSWERED);
}

static void another_id_or_other_content_is_another_notice(void **state)
{
    struct bench *bench = *state;
    assert_int_equal(send_trap(bench, trap(0, 129, 3)), NEW);
    assert_int_equal(send_trap(bench, trap(1, 129, 3)), NEW);
    assert_int_equal(send_trap(bench, trap(0, 129, 4)), NEW);
    assert_int_equal(send_trap(bench, trap(0, 129, 3)), COPY);
    assert_int_equal(send_trap(bench, trap(0, 129, 4)), COPY);
    assert_int_equal(send_mad(bench, SM, SWITCH, with_method(trap(0, 129, 4), 0x07)).request, 3);
}

static void reports_of_a_recent_trap_are_copies(void **state)
{
    struct bench *bench = *state;
    struct mad mad = trap(0, 257, 3);
    struct mad other_key = mad;
    other_key.bytes[IN_SMP + DETAILS + 9] = 1;
    send_trap(bench, mad);
    send_mad(bench, SM, SWITCH, with_method(mad, 0x07));
    wait_ms(bench, 4999);
    assert_int_equal(send_report(bench, report_of(mad, 1)), COPY);
    assert_int_equal(send_report(bench, report_of(mad, 2)), COPY);
    assert_int_equal(send_report(bench, report_of(other_key, 3)), NEW);
    wait_ms(bench, 1);
    assert_int_equal(send_report(bench, report_of(mad, 4)), NEW);
}

static void equal_reports_each_count_unless_the_id_is_the_same(void **state)
{
    struct bench *bench = *state;
    for (uint64_t id = 1; id <= 5; id++)
        assert_int_equal(send_report(bench, report_of(trap(0, 128, 0), id)), NEW);
    assert_int_equal(send_report(bench, report_of(trap(0, 128, 0), 5)), COPY);
    const struct ibs_notice_totals *counts = ibs_management_notice_totals(bench->management);
    assert_true(counts->notices == 5 && counts->copies == 1);
}

static void a_cut_notice_is_no_notice(void **state)
{
    struct bench *bench = *state;
    for (uint32_t size = 0; size <= IBS_MAD_BYTES; size++)
        assert_int_equal(marks(send_cut(bench, SWITCH, SM, trap(size, 129, 3), size)), size < 128 ? 0 : NEW);
}

static void assert_row(const GPtrArray *rows, guint index, const char *expected)
{
    const struct ibs_notice_row *row = rows->pdata[index];
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s %d ", ibs_severity_key(row->severity), (int)row->count);
    ibs_append_notice_title(text, &row->source);
    ibs_append_notice_source(g_string_append(text, ", "), &row->source);
    assert_string_equal(text->str, expected);
}

static void sources_are_listed_worst_first(void **state)
{
    struct bench *bench = *state;
    struct mad gone = trap(1, 65, 0);
    put(&gone, IN_SMP + DETAILS + 6, 2, 0xFE80);
    put(&gone, IN_SMP + DETAILS + 21, 1, 9);
    struct mad fatal_of_a_vendor = trap(2, 0xD2F0, 0);
    put(&fatal_of_a_vendor, IN_SMP, 4, 0x000002C9);
    send_report(bench, report_of(gone, 1));
    send_trap(bench, fatal_of_a_vendor);
    send_trap(bench, trap(3, 144, 0));
    send_trap(bench, trap(4, 131, 3));
    send_trap(bench, trap(5, 131, 4));
    send_trap(bench, trap(6, 131, 4));
    g_autoptr(GPtrArray) rows = ibs_management_notices(bench->management);
    assert_int_equal(rows->len, 5);
    assert_row(rows, 0, "critical 1 vendor 0x0002c9 notice 0xd2f0, lid:5");
    assert_row(rows, 1, "error 2 flow control watchdog expired, lid:5 port 4");
    assert_row(rows, 2, "error 1 flow control watchdog expired, lid:5 port 3");
    assert_row(rows, 3, "warning 1 GID out of service, lid:5 about fe80::9");
    assert_row(rows, 4, "info 1 local change, lid:5");
}

static void counts_add_up_past_the_limit_on_sources(void **state)
{
    struct bench *bench = *state;
    for (uint32_t i = 0; i < 140000; i++) {
        struct mad mad = trap(i, 129, 0);
        put(&mad, IN_SMP + DETAILS + 2, 3, i);
        assert_int_equal(send_trap(bench, mad), NEW);
    }
    g_autoptr(GPtrArray) rows = ibs_management_notices(bench->management);
    assert_int_equal(rows->len, 131072);
    assert_int_equal(ibs_management_notice_totals(bench->management)->unlisted, 140000 - 131072);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(a_trap_resent_is_a_copy_until_it_is_repressed),
        BENCH_TEST(a_trap_that_is_never_repressed_counts_again_after_five_seconds),
        BENCH_TEST(another_id_or_other_content_is_another_notice),
        BENCH_TEST(reports_of_a_recent_trap_are_copies),
        BENCH_TEST(equal_reports_each_count_unless_the_id_is_the_same),
        BENCH_TEST(a_cut_notice_is_no_notice),
        BENCH_TEST(sources_are_listed_worst_first),
        BENCH_TEST(counts_add_up_past_the_limit_on_sources),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
