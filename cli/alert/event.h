/* What rules are shown: one thing that happened. Its text is made only when it is asked for. */
#ifndef CLI_ALERT_EVENT_H
#define CLI_ALERT_EVENT_H

#include "dissectors/link.h"
#include "lib/analysis/management/management.h"

enum cli_event_type {
    CLI_ON_NOTICE,
    CLI_ON_FINDING,
    CLI_ON_CHANGE,
    CLI_ON_SM,
    CLI_ON_COUNTERS,
    CLI_ON_MAD,
    CLI_ON_PACKET,
    CLI_EVENT_TYPES
};

/* As `on` names them; the list ends with NULL. */
extern const char *const cli_event_type_keys[];

#define CLI_SM_ANSWERED "answered"
#define CLI_SM_SILENT "silent"

enum {
    CLI_NO_PORT = -1,
    CLI_MAX_EVENT_KINDS = IBS_FINDING_KINDS + IBS_CHANGE_KINDS
};

/* Pointers hold while the rules run. */
struct cli_event {
    enum cli_event_type type;
    const char *kind; /* static, or NULL */
    enum ibs_severity severity;
    int64_t time_ns;
    uint8_t time_digits;
    ibs_frame_id frame; /* or 0 */
    const struct ibs_fabric *fabric;
    const struct ibs_packet *packet; /* or NULL */

    uint32_t lid;                 /* 0: none */
    int port;                     /* or CLI_NO_PORT */
    uint64_t guid;                /* 0: none */
    const struct ibs_port *cable; /* or NULL */

    union {
        const struct ibs_notice_view *notice;
        const struct ibs_sighting *sighting;
        const struct ibs_change *change;
        struct {
            uint32_t state; /* enum ibs_sm_state; after a silence, as last known */
            uint32_t missed;
        } sm;
    };
};

/* The `lid` of a notice's event: that which it names, or else its issuer's. */
static inline uint32_t cli_notice_lid(const struct ibs_notice_source *source)
{
    return source->has_lid && source->lid != IBS_PERMISSIVE_LID ? source->lid : source->issuer_lid;
}

enum cli_event_text {
    CLI_EVENT_SOURCE, /* tells sources apart, and holds no name, since names can change */
    CLI_EVENT_WHERE,
    CLI_EVENT_SUMMARY,
    CLI_EVENT_ADVICE,
    CLI_EVENT_CABLE,
};

/* Appends nothing where the event has no such text. */
void cli_append_event_text(GString *text, const struct cli_event *event, enum cli_event_text part);
/* The node's name, or else the address. */
void cli_append_node(GString *text, const struct ibs_fabric *fabric, const struct ibs_address *address);
void cli_append_node_of_guid(GString *text, const struct ibs_fabric *fabric, uint64_t guid);
/* The kinds that events of this type can have, and then NULL. */
void cli_event_kinds(enum cli_event_type type, const char *kinds[CLI_MAX_EVENT_KINDS]);

#endif
