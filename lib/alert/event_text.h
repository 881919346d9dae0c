/* The words for an event, made only when a rule asks for them. */
#ifndef IBS_ALERT_EVENT_TEXT_H
#define IBS_ALERT_EVENT_TEXT_H

#include "lib/analysis/fabric/cause.h"
#include "lib/events/event.h"

/* As `on` names them; the list ends with NULL. */
extern const char *const ibs_event_type_keys[];

enum {
    IBS_MAX_EVENT_KINDS = IBS_FINDING_KINDS + IBS_CHANGE_KINDS
};

enum ibs_event_text {
    IBS_EVENT_SOURCE, /* tells sources apart, and holds no name, since names can change */
    IBS_EVENT_WHERE,
    IBS_EVENT_SUMMARY,
    IBS_EVENT_ADVICE,
    IBS_EVENT_CABLE,
};

/* All unknown where the event is about no port. */
static inline const struct ibs_port_subject *ibs_event_port(const struct ibs_event *event)
{
    static const struct ibs_port_subject none = {.number = IBS_NO_PORT};
    return event->subject.kind == IBS_ABOUT_PORT ? &event->subject.port : &none;
}

/* Appends nothing where the event has no such text. */
void ibs_append_event_text(GString *text, const struct ibs_event *event, enum ibs_event_text part);
/* The node's name, or else the address. */
void ibs_append_node(GString *text, const struct ibs_fabric *fabric, const struct ibs_address *address);
void ibs_append_node_of_guid(GString *text, const struct ibs_fabric *fabric, uint64_t guid);
/* The kinds that events of this type can have, and then NULL. */
void ibs_event_kinds(enum ibs_event_type type, const char *kinds[IBS_MAX_EVENT_KINDS]);

#endif
