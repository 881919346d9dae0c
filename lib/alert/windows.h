/* The memory of one rule, for each source: thresholds, folding, and conditions that begin and end.
 * Times named `now` are on a clock that never runs back. */
#ifndef IBS_ALERT_WINDOWS_H
#define IBS_ALERT_WINDOWS_H

#include "lib/alert/alert.h"
#include "lib/base/aging_table.h"
#include "lib/base/timers.h"
#include "lib/events/notice.h"

/* What tells a rule's sources apart. Only the last needs text, or Lua, for an event that is merely counted. */
enum ibs_keying {
    IBS_KEY_BY_NOTICE, /* the notice's own source */
    IBS_KEY_BY_LID,    /* `source` is a template that names {lid} and nothing else */
    IBS_KEY_BY_TEXT
};

/* A time of 0 does not apply. */
struct ibs_window_settings {
    uint32_t threshold; /* 1 or more */
    int64_t within_ns, gap_ns, fold_ns, resolve_after_ns;
    bool is_condition;
    enum ibs_keying keying;
};

struct ibs_alert_source {
    struct ibs_timer_key key;
    uint32_t hash; /* by ibs_aging_hash() */
};

struct ibs_alert_source ibs_alert_source_of_text(const char *text, size_t size);

static inline struct ibs_alert_source ibs_alert_source_of_lid(uint64_t lid)
{
    struct ibs_alert_source source = {.hash = ibs_aging_hash(&lid, sizeof lid)};
    memcpy(&source.key, &lid, sizeof lid);
    return source;
}

static inline struct ibs_alert_source ibs_alert_source_of_notice(const struct ibs_notice_view *notice)
{
    struct ibs_alert_source source = {.hash = notice->source_hash};
    G_STATIC_ASSERT(sizeof notice->source == sizeof source.key);
    memcpy(&source.key, &notice->source, sizeof source.key);
    return source;
}

struct ibs_window_actions {
    /* A new alert for the event being counted. `crowded`: it stands for all sources that found no room. */
    struct ibs_alert *(*describe)(void *context, bool crowded);
    /* False where a silence held it back. `again`: it was held back before. */
    bool (*send)(void *context, struct ibs_alert *alert, int64_t now_ns, bool again);
    void (*resolve)(void *context, struct ibs_alert *firing, int64_t now_ns);
    void *context;
};

struct ibs_windows;

struct ibs_windows *ibs_windows_new(const struct ibs_window_settings *settings,
                                    const struct ibs_window_actions *actions);
/* Sends what is still folded. */
void ibs_windows_flush(struct ibs_windows *windows, int64_t now_ns);
/* Forgets all, and sends nothing. */
void ibs_windows_empty(struct ibs_windows *windows);
/* Sends what is still folded, and frees. Conditions are resolved only with `resolve`. */
void ibs_windows_close(struct ibs_windows *windows, int64_t now_ns, bool resolve);
/* False where the settings differ too much for what it remembers to hold. */
bool ibs_windows_adopt(struct ibs_windows *windows, const struct ibs_window_settings *settings);

/* To be read from an archive, it must be empty. The other arguments are for ibs_alert_archive(). */
void ibs_windows_archive(struct ibs_windows *windows, const char *rule, const char *const *kinds,
                         struct ibs_archive *archive);
/* Shows the receiver each condition that fires. */
void ibs_windows_recall(const struct ibs_windows *windows, const struct ibs_alert_receiver *receiver);

/* As ibs_aging_expect(). */
void ibs_windows_expect(struct ibs_windows *windows, uint32_t source_hash);
/* Counts an event that only adds to an alert which is there already, as most do in a storm. False for any other. */
bool ibs_windows_count_repeat(struct ibs_windows *windows, const struct ibs_alert_source *source, int64_t now_ns,
                              int64_t event_time_ns);
void ibs_windows_count(struct ibs_windows *windows, const struct ibs_alert_source *source, int64_t now_ns,
                       int64_t event_time_ns);
/* Where a condition fires for this source, describes it anew and sends that. False where none does. */
bool ibs_windows_renew(struct ibs_windows *windows, const struct ibs_alert_source *source, int64_t now_ns);
void ibs_windows_resolve(struct ibs_windows *windows, const struct ibs_alert_source *source, int64_t now_ns);

/* Nothing is due until after this time. INT64_MAX where nothing waits. */
int64_t ibs_windows_deadline(const struct ibs_windows *windows);
/* Does what is due at that deadline, which `now_ns` has passed. */
void ibs_windows_expire(struct ibs_windows *windows, int64_t now_ns);
uint64_t ibs_windows_firing(const struct ibs_windows *windows);

#endif
