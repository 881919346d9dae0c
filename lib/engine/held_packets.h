/* Holds packets back, in their order, until later ones have answered what their verdicts ask. */
#ifndef IBS_ENGINE_HELD_PACKETS_H
#define IBS_ENGINE_HELD_PACKETS_H

#include "lib/analysis/analysis.h"

enum {
    IBS_MAX_HELD_MIB = 64 /* past it the oldest goes as it is */
};

struct ibs_held_packets;

/* From a stream, no packet is held for more than a second of real time. */
struct ibs_held_packets *ibs_held_new(unsigned questions, bool of_stream);
void ibs_held_free(struct ibs_held_packets *held);
/* For the options of the analysis. */
struct ibs_reviser ibs_held_reviser(struct ibs_held_packets *held);

/* Takes the packet just analysed. False where it need not wait, and is not held. */
bool ibs_held_take(struct ibs_held_packets *held, struct ibs_packet *packet);
/* The oldest, if its wait is over or the input has `ended`; else NULL. It is valid until the next call. */
const struct ibs_packet *ibs_held_release(struct ibs_held_packets *held, const struct ibs_analysis *analysis,
                                          bool ended);

/* The time of the oldest; `otherwise` where none is held. */
int64_t ibs_held_oldest_ns(const struct ibs_held_packets *held, int64_t otherwise);

#endif
