/* The engine with several sources of events, alone and beside a capture. Each source reads LIDs from a pipe. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <fcntl.h>
#include <unistd.h>

#include "lib/engine/scan.h"

#define START_NS (1000 * IBS_SECOND_NS)

enum {
    FAILURE = 0xFF,
    FAREWELL = 'z'
};

struct piped {
    int ends[2];
    int64_t time_ns;
    const struct ibs_source_host *host;
    bool closed;
};

static void *open_piped(const void *options, const struct ibs_source_host *host, struct ibs_error *error)
{
    struct piped *piped = (struct piped *)options;
    piped->host = host;
    return pipe2(piped->ends, O_NONBLOCK) == 0 ? piped : NULL;
}

static void *refuse(const void *options, const struct ibs_source_host *host, struct ibs_error *error)
{
    ibs_fail(error, IBS_FAULT_UNUSABLE, "refused");
    return NULL;
}

static bool step_piped(void *state, bool leaving, struct ibs_source_pause *pause, struct ibs_error *error)
{
    const struct piped *piped = state;
    uint8_t lid = leaving ? FAREWELL : 0;
    if (!leaving && read(piped->ends[0], &lid, 1) == 1 && lid == FAILURE)
        return ibs_fail(error, IBS_FAULT_DAMAGED, "broke");
    struct ibs_event event = {.time_ns = piped->time_ns, .subject = {IBS_ABOUT_PORT, .port = {lid, IBS_NO_PORT}}};
    ibs_event_set_sm(&event, 0, 0);
    if (lid)
        piped->host->tell(piped->host->context, &event);
    pause->descriptor = piped->ends[0];
    pause->time_ns = piped->time_ns;
    return !leaving;
}

static void close_piped(void *state)
{
    struct piped *piped = state;
    close(piped->ends[0]);
    close(piped->ends[1]);
    piped->closed = true;
}

static const struct ibs_source_type piped_source = {.open = open_piped, .step = step_piped, .close = close_piped};

static void hear(void *heard, const struct ibs_event *event)
{
    assert_non_null(event->fabric);
    g_string_append_c(heard, event->type == IBS_ON_SM ? (char)event->subject.port.lid : '?');
}

static struct ibs_scan *open_scan(const char *const *paths, struct piped pipes[2], GString *heard)
{
    struct ibs_error error;
    const struct ibs_event_source list[] = {{&piped_source, &pipes[0]}, {&piped_source, &pipes[1]}};
    struct ibs_scan_options options = {.paths = paths,
                                       .sources = ibs_event_sources_open(list, 2, &(struct ibs_messenger){0}, &error),
                                       .analysis.listener = {.hear = hear, .context = heard}};
    return ibs_scan_open(&options, &error);
}

static void step_after(struct ibs_scan *scan, const struct piped *piped, uint8_t lid)
{
    assert_int_equal(write(piped->ends[1], &lid, 1), 1);
    assert_int_equal(ibs_scan_next_block(scan), IBS_SCAN_PAUSE);
}

static void each_is_heard_and_one_that_fails_leaves_the_other(void **state)
{
    static const char *const no_paths[] = {NULL};
    struct piped pipes[2] = {{.time_ns = START_NS}, {.time_ns = START_NS + 5}};
    g_autoptr(GString) heard = g_string_new(NULL);
    struct ibs_scan *scan = open_scan(no_paths, pipes, heard);
    step_after(scan, &pipes[1], 'b');
    step_after(scan, &pipes[0], 'a');
    assert_int_equal(ibs_scan_now_ns(scan), START_NS);
    step_after(scan, &pipes[0], FAILURE);
    step_after(scan, &pipes[1], 'c');
    assert_int_equal(ibs_scan_now_ns(scan), START_NS + 5);
    ibs_scan_stop(scan);
    assert_string_equal(heard->str, "bacz");
    assert_string_equal(ibs_scan_error(scan)->message, "broke");
    ibs_scan_close(scan);
    assert_true(pipes[0].closed && pipes[1].closed);
}

static void they_end_with_the_capture_beside_them(void **state)
{
    static const char *const paths[] = {CAPTURES "/roce/ud.pcap", NULL};
    struct piped pipes[2] = {0};
    g_autoptr(GString) heard = g_string_new(NULL);
    struct ibs_scan *scan = open_scan(paths, pipes, heard);
    step_after(scan, &pipes[0], 'a');
    while (ibs_scan_next_block(scan) != IBS_SCAN_END)
        continue;
    assert_string_equal(heard->str, "azz");
    assert_true(ibs_analysis_counts(ibs_scan_analysis(scan))->contents[IBS_CONTENT_RDMA] > 0);
    ibs_scan_close(scan);
}

static void one_that_cannot_open_closes_the_others(void **state)
{
    struct piped piped = {0};
    struct ibs_error error;
    const struct ibs_event_source list[] = {{&piped_source, &piped}, {&(struct ibs_source_type){.open = refuse}, NULL}};
    assert_null(ibs_event_sources_open(list, 2, &(struct ibs_messenger){0}, &error));
    assert_string_equal(error.message, "refused");
    assert_true(piped.closed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_is_heard_and_one_that_fails_leaves_the_other),
        cmocka_unit_test(they_end_with_the_capture_beside_them),
        cmocka_unit_test(one_that_cannot_open_closes_the_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
