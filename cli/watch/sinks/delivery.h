/* A bounded queue, and the thread that hands its alerts to a driver and tries again when that fails. */
#ifndef CLI_WATCH_SINKS_DELIVERY_H
#define CLI_WATCH_SINKS_DELIVERY_H

#include "cli/commands.h"
#include "cli/watch/sinks/driver.h"

struct cli_delivery_counts {
    uint64_t delivered, undelivered;
    uint64_t failures; /* attempts */
    uint64_t waiting;
};

struct cli_delivery;

/* Opens the driver. The name and the options must outlive it. */
struct cli_delivery *cli_delivery_start(const char *name, const struct cli_driver *driver,
                                        struct cli_driver_options *options, size_t queue_size, struct ibs_error *error);
/* Never waits: a full queue gives up its oldest alert. */
void cli_delivery_push(struct cli_delivery *delivery, struct ibs_alert *alert);
/* Waits a moment for the alerts that are waiting to be `count` or fewer, and tells whether they are. */
bool cli_delivery_wait(struct cli_delivery *delivery, size_t count);
struct cli_delivery_counts cli_delivery_counts(struct cli_delivery *delivery);
/* Standard output is closed or full, for good. */
bool cli_delivery_is_broken(const struct cli_delivery *delivery);
/* The end is near: from now on the pauses between tries stay short. */
void cli_delivery_hurry(struct cli_delivery *delivery);
/* Gives up what still waits, reports it, and frees. */
enum cli_status cli_delivery_stop(struct cli_delivery *delivery);

#endif
