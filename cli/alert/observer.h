/* Turns what the analysis sees into events for the rules. */
#ifndef CLI_ALERT_OBSERVER_H
#define CLI_ALERT_OBSERVER_H

#include "cli/alert/engine.h"

enum {
    CLI_COUNTED_TRAPS = IBS_TRAP_BAD_SWITCH_P_KEY + 1
};

struct cli_event_counts {
    uint64_t traps[CLI_COUNTED_TRAPS]; /* of subnet management, by number */
    uint64_t vendor_notices, other_notices;
    uint64_t findings[IBS_FINDING_KINDS];
};

enum cli_observer_option {
    CLI_OBSERVE_NO_FRAMES = 1 << 0, /* no capture holds the frames, so their numbers mean nothing */
    CLI_OBSERVE_SELECTED = 1 << 1,  /* a finding waits to learn whether the packet behind it is selected */
};

struct cli_observer;

struct cli_observer *cli_observer_new(struct cli_engine *engine);
void cli_observer_free(struct cli_observer *observer);
/* For the options of the analysis, which is then attached before it takes a frame. */
struct ibs_listener cli_observer_listener(struct cli_observer *observer);
void cli_observer_attach(struct cli_observer *observer, struct ibs_analysis *analysis, unsigned options);

/* Takes every frame that the analysis took. One that is not `selected` only moves the clock. */
void cli_observer_packet(struct cli_observer *observer, const struct ibs_packet *packet, bool selected);
/* Call it whenever the input pauses or ends: until then, findings may wait. */
void cli_observer_tick(struct cli_observer *observer, int64_t time_ns);
/* The SA of the master answered a subscriber, or has let `missed` requests in a row go by. */
void cli_observer_master(struct cli_observer *observer, uint32_t lid, uint32_t missed, int64_t time_ns);

const struct cli_event_counts *cli_observer_counts(const struct cli_observer *observer);

#endif
