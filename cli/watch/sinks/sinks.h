/* All the sinks of a run. Each alert passes a sink's minimum severity and rate cap on the way to its queue. */
#ifndef CLI_WATCH_SINKS_SINKS_H
#define CLI_WATCH_SINKS_SINKS_H

#include "cli/watch/sinks/delivery.h"
#include "cli/watch/sinks/spec.h"

struct cli_sink_counts {
    const char *name; /* its kind, then "webhook-2" and so on */
    struct cli_delivery_counts delivery;
    uint64_t summed; /* held back by the rate cap */
};

struct cli_sinks;

/* The format must outlive it. */
struct cli_sinks *cli_sinks_new(const struct ibs_alert_format *format);
/* The spec's target must outlive it. */
bool cli_sinks_add(struct cli_sinks *sinks, const struct cli_sink_spec *spec, bool is_only, struct ibs_error *error);
/* Nothing is lost by not reading on, because the input is a file or has ended. The sinks "text" and "json" are then
 * waited for, as a pager expects, instead of overflowing. */
void cli_sinks_allow_waiting(struct cli_sinks *sinks);

/* A followed log begins with what it holds already, which must page nobody. Between these two calls, old alerts go to
 * "text" and "json" alone. The other sinks then get the conditions that still fire. */
void cli_sinks_begin_in_the_past(struct cli_sinks *sinks);
void cli_sinks_reach_the_present(struct cli_sinks *sinks);

void cli_sinks_send(struct cli_sinks *sinks, struct ibs_alert *alert, int64_t now_ns);
/* Sends the summaries that are due. */
/* An earlier run left it firing. Only a sink that must keep repeating it hears of it again. */
void cli_sinks_recall(struct cli_sinks *sinks, struct ibs_alert *alert);
void cli_sinks_advance(struct cli_sinks *sinks, int64_t now_ns);
/* Standard output is closed or full, and the program should end. */
bool cli_sinks_output_is_broken(const struct cli_sinks *sinks);
/* False past the last. */
bool cli_sinks_counts(const struct cli_sinks *sinks, size_t index, struct cli_sink_counts *counts);

/* Delivers what is left, and frees. It gives a sink up after `patience_ns` without a delivery, and all of them that
 * long after a stop signal. */
enum cli_status cli_sinks_close(struct cli_sinks *sinks, int64_t patience_ns);

#endif
