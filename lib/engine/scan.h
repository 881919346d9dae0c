/* The one loop: runs the analysis over the inputs, read as one capture, and over the sources of events. */
#ifndef IBS_ENGINE_SCAN_H
#define IBS_ENGINE_SCAN_H

#include "lib/capture/source.h"
#include "lib/engine/event_sources.h"

enum {
    IBS_MOST_THREADS = 64,
    IBS_QUIET_MS = 100 /* how long a stream may stay silent before IBS_SCAN_PAUSE */
};

struct ibs_scan_options {
    const char *const *paths; /* as ibs_sort_by_first_time() leaves them; they must outlive the scan */
    struct ibs_source *live;  /* in place of `paths`; the scan takes it over */
    /* Or NULL; the scan takes them over. With them `paths` may be empty. Beside a capture they end with it, and their
     * times must be of its clock. */
    struct ibs_event_sources *sources;
    bool reads_logs;                      /* a path may be OpenSM's log, which gives events and no packets */
    bool follows;                         /* the last path is such a log, and is read without end */
    bool queries_ports;                   /* a source does, so that only the notices of a log are wanted */
    unsigned threads;                     /* at most IBS_MOST_THREADS; 0: the usual number. A stream gets one */
    const char *bpf;                      /* or NULL */
    struct ibs_analysis_options analysis; /* its `reviser` and `without_capture` are the scan's own */
    unsigned questions;             /* enum ibs_question: ibs_scan_next() holds packets back until these are answered */
    struct ibs_messenger messenger; /* hears of what is odd but no fault, such as files whose times overlap */
};

enum ibs_scan_step {
    IBS_SCAN_PACKET,
    IBS_SCAN_PAUSE, /* between two blocks of frames, or while a stream is silent: the time to flush, redraw or stop */
    IBS_SCAN_END,   /* see ibs_scan_error() */
};

struct ibs_scan;

/* Fails where no input can be opened. */
struct ibs_scan *ibs_scan_open(const struct ibs_scan_options *options, struct ibs_error *error);
void ibs_scan_close(struct ibs_scan *scan);

/* The next frame, RDMA or not, analysed. In the place of an sFlow datagram that has samples come those, each with
 * the datagram's frame and id. The packet is valid until the next call. */
enum ibs_scan_step ibs_scan_next(struct ibs_scan *scan, const struct ibs_packet **packet);
/* The same for a whole block of frames, and much faster, for callers that want only the totals. Never IBS_SCAN_PACKET.
 */
enum ibs_scan_step ibs_scan_next_block(struct ibs_scan *scan);
/* Before the first block: has each block give the briefs of its frames, once their marks are final. */
void ibs_scan_give_briefs(struct ibs_scan *scan, struct ibs_brief_taker taker);
/* Ends the scan early. The sources wind up, the analysis is finished, and packets that were held still follow. */
void ibs_scan_stop(struct ibs_scan *scan);

/* After IBS_SCAN_END: IBS_FAULT_NONE, or why the capture was not read in full. */
const struct ibs_error *ibs_scan_error(const struct ibs_scan *scan);
struct ibs_analysis *ibs_scan_analysis(const struct ibs_scan *scan);
/* Or NULL. */
const struct ibs_event_sources *ibs_scan_sources(const struct ibs_scan *scan);
/* The time up to which packets have been given out, which on a stream runs on while it is silent. 0 before any frame.
 */
int64_t ibs_scan_now_ns(const struct ibs_scan *scan);
bool ibs_scan_is_stream(const struct ibs_scan *scan);
unsigned ibs_scan_threads(const struct ibs_scan *scan);
/* It follows a log, and has not yet come to the end of what that held. */
bool ibs_scan_is_catching_up(const struct ibs_scan *scan);
/* From 0 to 1. False for a stream. */
bool ibs_scan_progress(const struct ibs_scan *scan, double *fraction);

#endif
