/* The memory of one rule, for each source: thresholds, folding, and conditions that begin and end.
 * Times named `now` are on a clock that never runs back. */
#ifndef CLI_ALERT_WINDOWS_H
#define CLI_ALERT_WINDOWS_H

#include "cli/alert/alert.h"
#include "cli/alert/timers.h"
#include "lib/analysis/management/aging_table.h"
#include "lib/analysis/management/notice.h"

/* A time of 0 does not apply. */
struct cli_window_settings {
    uint32_t threshold; /* 1 or more */
    int64_t within_ns, gap_ns, fold_ns, resolve_after_ns;
    bool is_condition;
    bool by_lid; /* its sources come from cli_source_of_lid() */
};

struct cli_source {
    struct cli_source_key key;
    uint32_t hash; /* by ibs_aging_hash() */
};

struct cli_source cli_source_of_text(const char *text, size_t size);

static inline struct cli_source cli_source_of_lid(uint64_t lid)
{
    struct cli_source source = {.hash = ibs_aging_hash(&lid, sizeof lid)};
    memcpy(&source.key, &lid, sizeof lid);
    return source;
}

static inline struct cli_source cli_source_of_notice(const struct ibs_notice_view *notice)
{
    struct cli_source source = {.hash = notice->source_hash};
    G_STATIC_ASSERT(sizeof notice->source == sizeof source.key);
    memcpy(&source.key, &notice->source, sizeof source.key);
    return source;
}

struct cli_window_actions {
    /* A new alert for the event being counted. `crowded`: it stands for all sources that found no room. */
    struct cli_alert *(*describe)(void *context, bool crowded);
    /* False where a silence held it back. `again`: it was held back before. */
    bool (*send)(void *context, struct cli_alert *alert, int64_t now_ns, bool again);
    void (*resolve)(void *context, const struct cli_alert *firing, int64_t now_ns);
    void *context;
};

struct cli_windows;

struct cli_windows *cli_windows_new(const struct cli_window_settings *settings,
                                    const struct cli_window_actions *actions);
/* Sends what is still folded, and frees. Conditions are resolved only with `resolve`. */
void cli_windows_close(struct cli_windows *windows, int64_t now_ns, bool resolve);
/* False where the settings differ too much for what it remembers to hold. */
bool cli_windows_adopt(struct cli_windows *windows, const struct cli_window_settings *settings);

/* As ibs_aging_expect(). */
void cli_windows_expect(struct cli_windows *windows, uint32_t source_hash);
/* Counts an event that only adds to an alert which is there already, as most do in a storm. False for any other. */
bool cli_windows_count_repeat(struct cli_windows *windows, const struct cli_source *source, int64_t now_ns,
                              int64_t event_time_ns);
void cli_windows_count(struct cli_windows *windows, const struct cli_source *source, int64_t now_ns,
                       int64_t event_time_ns);
void cli_windows_resolve(struct cli_windows *windows, const struct cli_source *source, int64_t now_ns);

/* Nothing is due until after this time. INT64_MAX where nothing waits. */
int64_t cli_windows_deadline(const struct cli_windows *windows);
/* Does what is due at that deadline, which `now_ns` has passed. */
void cli_windows_expire(struct cli_windows *windows, int64_t now_ns);
uint64_t cli_windows_firing(const struct cli_windows *windows);

#endif
