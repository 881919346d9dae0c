/* A source of events that come from no frame. The engine drives any number of them, with or without a capture. */
#ifndef IBS_SOURCES_SOURCE_H
#define IBS_SOURCES_SOURCE_H

#include "lib/base/error.h"
#include "lib/events/event.h"

struct ibs_known_switch {
    uint64_t guid;
    uint32_t lid; /* or 0 */
    uint32_t port_count;
};

/* What the engine is to a source. Its functions may be called only during a step. */
struct ibs_source_host {
    /* The event needs no frame and no fabric. That of a MAD needs only its type and its packet. */
    void (*tell)(void *context, const struct ibs_event *event);
    /* A new array of struct ibs_known_switch. */
    GArray *(*switches)(void *context);
    void *context;
    struct ibs_messenger messenger;
};

/* A whole MAD that has just come or gone. */
struct ibs_packet ibs_source_packet(const uint8_t *mad, uint32_t source_lid, uint32_t destination_lid);
void ibs_source_tell_mad(const struct ibs_source_host *host, const uint8_t *mad, uint32_t source_lid,
                         uint32_t destination_lid);

/* Where a step leaves off. The next comes within a tenth of a second in any case. */
struct ibs_source_pause {
    int64_t time_ns; /* all that happened before it has been told */
    int descriptor;  /* the next step is due when this can be read; or -1 */
    int64_t due_us;  /* or else at this time of g_get_monotonic_time() */
};

struct ibs_source_type {
    /* Does all that takes privileges, and no more. NULL on failure. The options and the host outlive the state. */
    void *(*open)(const void *options, const struct ibs_source_host *host, struct ibs_error *error);
    /* Does what is due and tells what has come, without waiting. With `leaving` it winds up, in as many steps as that
     * takes. False at its end, which is a failure where `error->fault` is set. */
    bool (*step)(void *state, bool leaving, struct ibs_source_pause *pause, struct ibs_error *error);
    void (*close)(void *state);

    /* Optional: a gauge of its health, for the metrics. */
    const char *gauge_name, *gauge_help;
    uint64_t (*gauge)(const void *state);
};

/* The clock of a source that tells of things as they happen. */
enum {
    IBS_WALL_TIME_DIGITS = 6
};

static inline int64_t ibs_wall_time_ns(void)
{
    return g_get_real_time() * IBS_MICROSECOND_NS;
}

#endif
