/* Turns what the analysis sees into events for the rules. */
#ifndef IBS_ALERT_OBSERVER_H
#define IBS_ALERT_OBSERVER_H

#include "lib/alert/alerter.h"

enum {
    IBS_COUNTED_TRAPS = IBS_TRAP_BAD_SWITCH_P_KEY + 1
};

struct ibs_event_counts {
    uint64_t traps[IBS_COUNTED_TRAPS]; /* of subnet management, by number */
    uint64_t vendor_notices, other_notices;
    uint64_t findings[IBS_FINDING_KINDS];
};

enum ibs_observer_option {
    IBS_OBSERVE_NO_FRAMES = 1 << 0, /* no capture holds the frames, so their numbers mean nothing */
    IBS_OBSERVE_SELECTED = 1 << 1,  /* a finding waits to learn whether the packet behind it is selected */
};

struct ibs_observer;

struct ibs_observer *ibs_observer_new(struct ibs_alerter *alerter);
void ibs_observer_free(struct ibs_observer *observer);
/* For the options of the analysis, which is then attached before it takes a frame. */
struct ibs_listener ibs_observer_listener(struct ibs_observer *observer);
void ibs_observer_attach(struct ibs_observer *observer, struct ibs_analysis *analysis, unsigned options);

/* Takes every frame that the analysis took. One that is not `selected` only moves the clock. */
void ibs_observer_packet(struct ibs_observer *observer, const struct ibs_packet *packet, bool selected);
/* Call it whenever the input pauses or ends: until then, findings may wait. */
void ibs_observer_tick(struct ibs_observer *observer, int64_t time_ns);
/* The SA of the master answered a subscriber, or has let `missed` requests in a row go by. */
void ibs_observer_master(struct ibs_observer *observer, uint32_t lid, uint32_t missed, int64_t time_ns);

const struct ibs_event_counts *ibs_observer_counts(const struct ibs_observer *observer);

#endif
