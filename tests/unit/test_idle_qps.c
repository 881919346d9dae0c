/* An analysis that runs without end forgets the QPs that fall idle. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "lib/analysis/analysis.h"
#include "lib/analysis/qp/row.h"

enum {
    IDLE_SECONDS = 600,
    BUSY_QP = 0x11,
    IDLE_QP = 0x22
};

static void send_at(struct ibs_analysis *analysis, int64_t seconds, uint8_t qpn)
{
    static ibs_frame_id frames;
    /* An LRH from LID 1 to 2, the BTH of an RC SEND Only, and both CRCs. */
    const uint8_t bytes[26] = {0, 2, 0, 2, 0, 6, 0, 1, 4, 0, 0xff, 0xff, 0, 0, 0, qpn, 0, 0, 0, (uint8_t)seconds};
    struct ibs_packet packet = {.id = ++frames,
                                .frame = {.bytes = bytes,
                                          .time_ns = seconds * IBS_SECOND_NS,
                                          .captured = sizeof bytes,
                                          .length = sizeof bytes,
                                          .link_type = IBS_LINK_INFINIBAND}};
    struct ibs_error error;
    assert_true(ibs_analysis_feed(analysis, &packet, &error));
    assert_int_not_equal(packet.verdict.qp, 0);
}

static void assert_only_the_idle_one_goes(int64_t first_seconds)
{
    struct ibs_analysis *analysis =
        ibs_analysis_new(&(struct ibs_analysis_options){.idle_ns = IDLE_SECONDS * IBS_SECOND_NS});
    const int64_t start = 1000000;
    send_at(analysis, start + first_seconds, BUSY_QP);
    send_at(analysis, start, IDLE_QP);
    for (int64_t seconds = 0; seconds <= 2 * (int64_t)IDLE_SECONDS; seconds += 10) {
        send_at(analysis, start + seconds, BUSY_QP);
        if (seconds <= IDLE_SECONDS)
            assert_int_equal(ibs_qps_expired(ibs_analysis_qps(analysis)), 0);
    }
    assert_int_equal(ibs_qps_expired(ibs_analysis_qps(analysis)), 1);
    ibs_analysis_free(analysis);
}

static void an_idle_qp_is_forgotten(G_GNUC_UNUSED void **state)
{
    assert_only_the_idle_one_goes(0);
}

static void so_it_is_after_the_clock_was_set_back(G_GNUC_UNUSED void **state)
{
    assert_only_the_idle_one_goes(100000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_idle_qp_is_forgotten),
        cmocka_unit_test(so_it_is_after_the_clock_was_set_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
