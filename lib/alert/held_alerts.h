/* Alerts about symptoms wait here, in order, until it is known whether a cause explains them. */
#ifndef IBS_ALERT_HELD_ALERTS_H
#define IBS_ALERT_HELD_ALERTS_H

#include "lib/alert/alert.h"

/* Starts as all zeros, but for the receiver. */
struct ibs_held_alerts {
    struct ibs_alert_receiver receiver;
    const struct ibs_fabric *fabric; /* that of the events */
    GQueue queue;
    bool is_flushing; /* nothing waits */
};

/* Sends it now or later, and then adds it to `counts`, by its severity. */
void ibs_held_alerts_send(struct ibs_held_alerts *held, struct ibs_alert *alert, uint64_t *counts, int64_t now_ns);
/* It follows its start, and is as severe. */
void ibs_held_alerts_resolve(struct ibs_held_alerts *held, struct ibs_alert *resolved, struct ibs_alert *firing,
                             int64_t now_ns);
/* Sends what is decided. `time_ns` is the capture's. */
void ibs_held_alerts_release(struct ibs_held_alerts *held, int64_t now_ns, int64_t time_ns);

#endif
