/* PFC and pause frames, by sender and priority. */
#ifndef IBS_ANALYSIS_PAUSE_PAUSES_H
#define IBS_ANALYSIS_PAUSE_PAUSES_H

#include "dissectors/address.h"
#include "lib/base/error.h"
#include "lib/events/stream.h"

enum {
    IBS_DEFAULT_LINK_GBPS = 100,
    IBS_MAX_PAUSE_ROWS = 1 << 16
};

struct ibs_pause_row {
    struct ibs_address sender;
    int priority; /* IBS_ALL_PRIORITIES for a plain pause frame */
    ibs_frame_id first_frame;
    uint64_t pauses, resumes; /* frames with a time, and with a time of 0 */
    uint64_t quanta;
    /* A frame gives its time in bit times, so this rests on the link speed given. A pause ends at the next frame. */
    uint64_t paused_ns;
};

struct ibs_pauses;

/* In the order of their first frames. */
size_t ibs_pauses_count(const struct ibs_pauses *pauses);
const struct ibs_pause_row *ibs_pauses_at(const struct ibs_pauses *pauses, size_t index);
double ibs_pauses_link_gbps(const struct ibs_pauses *pauses);

/* For the analysis. The stream must outlive it. A speed of 0 is the default. */
struct ibs_pauses *ibs_pauses_new(struct ibs_event_stream *events, double link_gbps);
void ibs_pauses_free(struct ibs_pauses *pauses);
/* Takes a pause or PFC frame. Fails past a stated limit. */
bool ibs_pauses_feed(struct ibs_pauses *pauses, struct ibs_packet *packet, struct ibs_error *error);
/* The capture has ended, after this long. */
void ibs_pauses_finish(struct ibs_pauses *pauses, int64_t duration_ns);

#endif
