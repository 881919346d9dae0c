/* One alert, and who gets it. */
#ifndef IBS_ALERT_ALERT_H
#define IBS_ALERT_ALERT_H

#include <stdatomic.h>

#include "dissectors/mad/notice.h"
#include "lib/analysis/fabric/scene.h"
#include "lib/base/archive.h"
#include "lib/base/clock.h"
#include "lib/base/error.h"
#include "lib/base/text.h"
#include "lib/events/finding.h"

/* No rule may have this name: it is that of the alerts that sum up others. */
#define IBS_RATE_CAP_RULE "rate_cap"

enum ibs_alert_state {
    IBS_ALERT_EVENT, /* something happened, and nothing will resolve it */
    IBS_ALERT_FIRING,
    IBS_ALERT_RESOLVED
};

enum {
    IBS_ALERT_ID_SIZE = 17,
    IBS_ALERT_MAX_TEXT = 1000 /* bytes of a message, a source or a place */
};

/* Once sent it is shared between threads, and only its atomic members change. */
struct ibs_alert {
    atomic_uint references;
    atomic_bool ended; /* of a firing alert: its condition is over, whether or not a sink has heard of that */
    enum ibs_alert_state state;
    enum ibs_severity severity;
    uint8_t time_digits;
    uint8_t mgmt_class;                  /* of the MAD that carried the notice */
    uint8_t notice_size;                 /* 0: it is about no notice */
    uint8_t notice_kept;                 /* the bytes of it that start `text`; the rest are zeros */
    const char *rule, *kind;             /* the rule's name is the alerter's; `kind` is static, or NULL */
    ibs_frame_id frame;                  /* of the first event that it stands for, or 0 */
    int64_t time_ns;                     /* when it was raised */
    int64_t first_time_ns, last_time_ns; /* of the events that it stands for */
    uint64_t count;
    struct ibs_scene *scene; /* its own, or NULL */
    uint64_t explained_by;   /* as from ibs_alert_number(), or 0 */
    struct ibs_symptom symptom;
    enum ibs_severity severity_if_explained : 8;
    bool is_held;
    const char *source, *where, *message; /* printable; they lie in `text` */
    char text[];
};

/* The texts may hold any bytes: they are escaped, and cut to IBS_ALERT_MAX_TEXT. `notice` may be NULL. */
struct ibs_alert *ibs_alert_new(const char *rule, const char *source, const char *where, const char *message,
                                const struct ibs_header *notice);
struct ibs_alert *ibs_alert_ref(struct ibs_alert *alert);
/* Takes NULL too. */
void ibs_alert_unref(void *alert);

/* Writes `alert`, or with NULL returns one that it reads. Its scene and its frame are not kept. `kinds` ends with NULL.
 */
struct ibs_alert *ibs_alert_archive(struct ibs_alert *alert, const char *rule, const char *const *kinds,
                                    struct ibs_archive *archive);

struct ibs_notice_copy {
    struct ibs_header header;
    uint8_t mad[ibs_mad_size], bytes[ibs_notice_size];
};

/* The header, which lies in `copy`; or NULL. */
const struct ibs_header *ibs_alert_notice(const struct ibs_alert *alert, struct ibs_notice_copy *copy);
/* The same for one rule and source, in every run. */
uint64_t ibs_alert_number(const char *rule, const char *source);
void ibs_alert_id(const struct ibs_alert *alert, char id[IBS_ALERT_ID_SIZE]);

/* Who gets the alerts. Times named `now` are on a clock that never runs back. */
struct ibs_alert_receiver {
    void (*take)(void *context, struct ibs_alert *alert, int64_t now_ns); /* to keep it, take a reference */
    void (*advance)(void *context, int64_t now_ns);                       /* optional: time has passed */
    void *context;
    struct ibs_messenger complaints;                        /* of rules that fail, or run out of room */
    void (*recall)(void *context, struct ibs_alert *alert); /* optional: an earlier run left it firing */
};

struct ibs_alert_format {
    const char *const *files; /* as in struct ibs_json */
    bool show_keys;
    char **label_names, **label_values; /* printable; each list ends with NULL, or is NULL */
};

#endif
