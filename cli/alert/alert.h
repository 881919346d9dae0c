/* One alert, and its forms as text and as JSON. */
#ifndef CLI_ALERT_ALERT_H
#define CLI_ALERT_ALERT_H

#include <stdatomic.h>

#include "cli/render/json.h"
#include "dissectors/mad/notice.h"
#include "lib/analysis/finding.h"

#define CLI_SECOND_NS INT64_C(1000000000)

enum cli_alert_state {
    CLI_ALERT_EVENT, /* something happened, and nothing will resolve it */
    CLI_ALERT_FIRING,
    CLI_ALERT_RESOLVED
};

enum {
    CLI_ALERT_ID_SIZE = 17,
    CLI_ALERT_MAX_TEXT = 1000 /* bytes of a message, a source or a place */
};

/* Once sent it is shared between threads, and only its atomic members change. */
struct cli_alert {
    atomic_uint references;
    atomic_bool ended; /* of a firing alert: its condition is over, whether or not a sink has heard of that */
    enum cli_alert_state state;
    enum ibs_severity severity;
    uint8_t time_digits;
    uint8_t mgmt_class;                  /* of the MAD that carried the notice */
    uint8_t notice_size;                 /* 0: it is about no notice */
    uint8_t notice_kept;                 /* the bytes of it that start `text`; the rest are zeros */
    const char *rule, *kind;             /* never freed; `kind` may be NULL */
    ibs_frame_id frame;                  /* of the first event that it stands for, or 0 */
    int64_t time_ns;                     /* when it was raised */
    int64_t first_time_ns, last_time_ns; /* of the events that it stands for */
    uint64_t count;
    const char *source, *where, *message; /* printable; they lie in `text` */
    char text[];
};

/* The texts may hold any bytes: they are escaped, and cut to CLI_ALERT_MAX_TEXT. `notice` may be NULL. */
struct cli_alert *cli_alert_new(const char *rule, const char *source, const char *where, const char *message,
                                const struct ibs_header *notice);
struct cli_alert *cli_alert_ref(struct cli_alert *alert);
/* Takes NULL too. */
void cli_alert_unref(void *alert);

struct cli_notice_copy {
    struct ibs_header header;
    uint8_t mad[ibs_mad_size], bytes[ibs_notice_size];
};

/* The header, which lies in `copy`; or NULL. */
const struct ibs_header *cli_alert_notice(const struct cli_alert *alert, struct cli_notice_copy *copy);
/* The same for one rule and source, in every run. */
void cli_alert_id(const struct cli_alert *alert, char id[CLI_ALERT_ID_SIZE]);

struct cli_alert_format {
    const char *const *files; /* as in struct cli_json */
    bool show_keys;
    char **label_names, **label_values; /* printable; each list ends with NULL */
};

/* None of these ends the line. The brief form has no time and no colour. */
void cli_append_alert_brief(GString *text, const struct cli_alert *alert, const struct cli_alert_format *format);
void cli_append_alert_line(GString *text, const struct cli_alert *alert, const struct cli_alert_format *format,
                           bool styled);
void cli_append_alert_json(GString *text, const struct cli_alert *alert, const struct cli_alert_format *format);
/* The labels as members of the object that is open. */
void cli_json_alert_labels(struct cli_json *json, const struct cli_alert_format *format);

#endif
