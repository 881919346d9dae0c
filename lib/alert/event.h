/* What rules are shown: one thing that happened. Its text is made only when it is asked for. */
#ifndef IBS_ALERT_EVENT_H
#define IBS_ALERT_EVENT_H

#include "dissectors/link.h"
#include "lib/analysis/mad/management.h"

enum ibs_event_type {
    IBS_ON_NOTICE,
    IBS_ON_FINDING,
    IBS_ON_CHANGE,
    IBS_ON_SM,
    IBS_ON_COUNTERS,
    IBS_ON_MAD,
    IBS_ON_PACKET,
    IBS_EVENT_TYPES
};

/* As `on` names them; the list ends with NULL. */
extern const char *const ibs_event_type_keys[];

#define IBS_SM_ANSWERED "answered"
#define IBS_SM_SILENT "silent"

enum {
    IBS_NO_PORT = -1,
    IBS_MAX_EVENT_KINDS = IBS_FINDING_KINDS + IBS_CHANGE_KINDS
};

/* Pointers hold while the rules run. */
struct ibs_event {
    enum ibs_event_type type;
    const char *kind; /* static, or NULL */
    enum ibs_severity severity;
    int64_t time_ns;
    uint8_t time_digits;
    ibs_frame_id frame; /* or 0 */
    const struct ibs_fabric *fabric;
    const struct ibs_packet *packet; /* or NULL */

    uint32_t lid;                 /* 0: none */
    int port;                     /* or IBS_NO_PORT */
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
static inline uint32_t ibs_notice_lid(const struct ibs_notice_source *source)
{
    return source->has_lid && source->lid != IBS_PERMISSIVE_LID ? source->lid : source->issuer_lid;
}

enum ibs_event_text {
    IBS_EVENT_SOURCE, /* tells sources apart, and holds no name, since names can change */
    IBS_EVENT_WHERE,
    IBS_EVENT_SUMMARY,
    IBS_EVENT_ADVICE,
    IBS_EVENT_CABLE,
};

/* Appends nothing where the event has no such text. */
void ibs_append_event_text(GString *text, const struct ibs_event *event, enum ibs_event_text part);
/* The node's name, or else the address. */
void ibs_append_node(GString *text, const struct ibs_fabric *fabric, const struct ibs_address *address);
void ibs_append_node_of_guid(GString *text, const struct ibs_fabric *fabric, uint64_t guid);
/* The kinds that events of this type can have, and then NULL. */
void ibs_event_kinds(enum ibs_event_type type, const char *kinds[IBS_MAX_EVENT_KINDS]);

#endif
