/* Finds what is missing from a stream that its sender numbers: a mirror's frames, or an agent's datagrams. */
#ifndef IBS_ANALYSIS_SWITCHES_NUMBERING_H
#define IBS_ANALYSIS_SWITCHES_NUMBERING_H

#include "lib/events/stream.h"

/* The gaps of all streams since they were last told. A late arrival may still fill one. */
struct ibs_gaps {
    uint64_t missing, round;
    ibs_frame_id frame; /* behind the first */
    int64_t time_ns;
};

/* All zeros is a stream that has not begun. */
struct ibs_numbering {
    uint64_t missing, round; /* its share of the gaps */
    int64_t doubted_until_ns;
    uint32_t highest;
    bool has_begun;
};

/* `most` caps the gap in front of this number. */
void ibs_numbering_take(struct ibs_numbering *stream, uint32_t number, uint32_t most, struct ibs_gaps *gaps,
                        const struct ibs_event_stream *events);
/* Tells them as evidence about the capture, and returns how many were missing. */
uint64_t ibs_gaps_tell(struct ibs_gaps *gaps, const struct ibs_diagnosis *diagnosis, struct ibs_event_stream *events);

#endif
