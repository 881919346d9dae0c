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
    struct ibs_analysis_options options;
    struct ibs_management *management;
    ibs_frame_id frame;
    int64_t now_ns;
    GPtrArray *findings, *sightings;
};

static inline void keep_sighting(void *context, const struct ibs_sighting *sighting)
{
    struct bench *bench = context;
    g_ptr_array_add(bench->sightings,
                    g_strdup_printf("%s %s|%s|%s", ibs_severity_key(sighting->severity),
                                    ibs_finding_types[sighting->kind].key, sighting->subject, sighting->detail));
}

static inline int set_up(void **state)
{
    struct bench *bench = *state = g_new0(struct bench, 1);
    bench->options.listener = (struct ibs_listener){keep_sighting, bench};
    bench->management = ibs_management_new(&bench->options);
    bench->now_ns = INT64_C(1700000000000000000);
    bench->findings = ibs_findings_new();
    bench->sightings = g_ptr_array_new_with_free_func(g_free);
    return 0;
}

static inline int tear_down(void **state)
{
    struct bench *bench = *state;
    ibs_management_free(bench->management);
    g_ptr_array_unref(bench->findings);
    g_ptr_array_unref(bench->sightings);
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
    ibs_management_tick(bench->management, bench->now_ns);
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
    ibs_management_findings(bench->management, bench->findings);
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
