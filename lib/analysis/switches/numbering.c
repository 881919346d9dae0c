#include "lib/analysis/switches/numbering.h"

enum {
    LONGEST_GAP = 1 << 20,
    LATEST_ARRIVAL = 1 << 10
};

#define DOUBT_NS IBS_SECOND_NS

void ibs_numbering_take(struct ibs_numbering *stream, uint32_t number, uint32_t most, struct ibs_gaps *gaps,
                        const struct ibs_event_stream *events)
{
    uint32_t ahead = number - stream->highest;
    if (stream->round != gaps->round)
        stream->missing = 0;
    stream->round = gaps->round;
    if (!stream->has_begun || ahead <= 1) {
        stream->has_begun = true;
    } else if (ahead <= LONGEST_GAP) {
        uint32_t gap = events->clock.now_ns < stream->doubted_until_ns ? 0 : MIN(ahead - 1, most);
        if (!gaps->missing) {
            gaps->frame = events->packet->id;
            gaps->time_ns = events->packet->frame.time_ns;
        }
        stream->missing += gap;
        gaps->missing += gap;
    } else if (-ahead <= LATEST_ARRIVAL && stream->missing) {
        stream->missing--;
        gaps->missing--;
        return;
    } else {
        /* The sender has started again, or several of its chips count apart under one name. */
        gaps->missing -= stream->missing;
        stream->missing = 0;
        stream->doubted_until_ns = events->clock.now_ns + DOUBT_NS;
    }
    stream->highest = number;
}

uint64_t ibs_gaps_tell(struct ibs_gaps *gaps, const struct ibs_diagnosis *diagnosis, struct ibs_event_stream *events)
{
    if (!gaps->missing)
        return 0;
    struct ibs_evidence evidence =
        ibs_evidence_of(diagnosis, &(struct ibs_subject){.kind = IBS_ABOUT_CAPTURE}, gaps->frame, gaps->time_ns);
    evidence.count = gaps->missing;
    *gaps = (struct ibs_gaps){.round = gaps->round + 1};
    ibs_stream_tell_evidence(events, &evidence);
    return evidence.count;
}
