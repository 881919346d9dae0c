/* Feeds MADs, built byte by byte, to the management analysis. */
#ifndef TESTS_UNIT_MANAGEMENT_BENCH_H
#define TESTS_UNIT_MANAGEMENT_BENCH_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "lib/analysis/mad/management.h"

enum {
    SM = 1,
    HOST = 15,
    AGENT = 22,
    LRH_BYTES = 8
};

struct mad {
    uint8_t bytes[IBS_MAD_BYTES];
};

struct bench {
    struct ibs_event_stream events;
    struct ibs_management *management;
    ibs_frame_id frame;
    int64_t now_ns;
    GPtrArray *findings, *heard;
};

static inline void keep_event(void *context, const struct ibs_event *event)
{
    struct bench *bench = context;
    GString *line = g_string_new(NULL);
    if (event->type == IBS_ON_CHANGE && event->change->port) {
        g_string_printf(line, "%s port %u after trap %d", event->kind, event->change->port->number,
                        (int)event->change->trap_frame);
    } else if (event->type == IBS_ON_FINDING) {
        g_string_printf(line, "%s %s|", ibs_severity_key(event->severity), event->kind);
        ibs_append_subject(line, &event->subject);
        event->evidence->diagnosis->tell(g_string_append_c(line, '|'), event->evidence);
    }
    if (line->len)
        g_ptr_array_add(bench->heard, g_strdup(line->str));
    g_string_free(line, TRUE);
}

static inline int set_up(void **state)
{
    struct bench *bench = *state = g_new0(struct bench, 1);
    bench->events.listener = (struct ibs_listener){keep_event, .context = bench};
    ibs_stream_init(&bench->events, 1 << 16);
    bench->management = ibs_management_new(&bench->events, false);
    bench->now_ns = INT64_C(1700000000000000000);
    bench->findings = g_ptr_array_new();
    bench->heard = g_ptr_array_new_with_free_func(g_free);
    return 0;
}

static inline int tear_down(void **state)
{
    struct bench *bench = *state;
    ibs_management_free(bench->management);
    ibs_stream_clear(&bench->events);
    g_ptr_array_unref(bench->findings);
    g_ptr_array_unref(bench->heard);
    g_free(bench);
    return 0;
}

#define BENCH_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

static inline void put(struct mad *mad, uint32_t offset, uint32_t size, uint64_t value)
{
    while (size--) {
        mad->bytes[offset + size] = (uint8_t)value;
        value >>= 8;
    }
}

static inline struct mad mad_of(uint8_t mgmt_class, uint8_t method, uint32_t attribute, uint64_t id)
{
    struct mad mad = {{1, mgmt_class, 1, method}};
    put(&mad, 8, 8, id);
    put(&mad, 16, 2, attribute);
    return mad;
}

static inline struct mad with_method(struct mad mad, uint8_t method)
{
    mad.bytes[3] = method;
    return mad;
}

static inline struct mad with_status(struct mad mad, uint32_t status)
{
    put(&mad, 4, 2, status);
    return mad;
}

static inline struct ibs_verdict send_cut(struct bench *bench, uint32_t from, uint32_t to, struct mad mad,
                                          uint32_t size)
{
    const uint8_t lrh[LRH_BYTES] = {0, 2, (uint8_t)(to >> 8), (uint8_t)to, 0, 0, (uint8_t)(from >> 8), (uint8_t)from};
    g_autofree uint8_t *exact = g_memdup2(mad.bytes, size);
    struct ibs_packet packet = {.id = ++bench->frame, .frame.time_ns = bench->now_ns, .dissection.bytes = lrh};
    struct ibs_error error;
    struct ibs_mad_view view;
    ibs_clock_set(&bench->events.clock, bench->now_ns);
    ibs_mad_view_of(&packet.dissection, exact, size, bench->now_ns, &view);
    assert_true(ibs_management_feed(bench->management, &packet, &view, &error));
    return packet.verdict;
}

static inline struct ibs_verdict send_mad(struct bench *bench, uint32_t from, uint32_t to, struct mad mad)
{
    return send_cut(bench, from, to, mad, IBS_MAD_BYTES);
}

static inline void wait_ms(struct bench *bench, int64_t milliseconds)
{
    bench->now_ns += milliseconds * 1000000;
    ibs_clock_set(&bench->events.clock, bench->now_ns);
    ibs_management_tick(bench->management);
}

/* Shows that the capture holds both directions. */
static inline void answered_query(struct bench *bench)
{
    send_mad(bench, HOST, AGENT, mad_of(0x04, 0x01, 0x12, 0xABCDEF));
    send_mad(bench, AGENT, HOST, mad_of(0x04, 0x81, 0x12, 0xABCDEF));
}

/* Returns how many findings there are. */
static inline guint finish(struct bench *bench)
{
    ibs_management_finish(bench->management);
    g_ptr_array_unref(bench->findings);
    struct ibs_cases *cases = ibs_cases_copy(bench->events.cases);
    ibs_management_add_evidence(bench->management, cases);
    bench->findings = ibs_cases_findings(cases, false);
    ibs_cases_free(cases);
    return bench->findings->len;
}

static inline const struct ibs_finding *finding_at(const struct bench *bench, guint index)
{
    assert_true(index < bench->findings->len);
    return bench->findings->pdata[index];
}

static inline const struct ibs_mad_totals *totals(const struct bench *bench)
{
    return ibs_management_totals(bench->management);
}

#endif
