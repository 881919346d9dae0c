/* One thing that happened, as data. Findings and alerts are both folds over these. */
#ifndef IBS_EVENTS_EVENT_H
#define IBS_EVENTS_EVENT_H

#include "lib/base/clock.h"
#include "lib/events/evidence.h"
#include "lib/events/notice.h"
#include "lib/events/packet.h"

enum ibs_event_type {
    IBS_ON_NOTICE,
    IBS_ON_FINDING, /* evidence of one */
    IBS_ON_CHANGE,  /* in the fabric */
    IBS_ON_CAUSE,   /* of such changes, or of errors on a link */
    IBS_ON_SM,      /* a subnet manager answers, or misses a poll */
    IBS_ON_COUNTERS,
    IBS_ON_MAD,
    IBS_ON_PACKET,
    IBS_EVENT_TYPES
};

#define IBS_SM_ANSWERED "answered"
#define IBS_SM_SILENT "silent"
/* Something other than a silent SM keeps notices from a subscription, or no longer does. */
#define IBS_SM_HINDERED "hindered"
#define IBS_SM_UNHINDERED "unhindered"

enum ibs_cause_news {
    IBS_CAUSE_IS_NEWS, /* it has begun, or more of it is in view */
    IBS_CAUSE_GOES_ON,
    IBS_CAUSE_ENDS,
};

struct ibs_cause;
struct ibs_change;
struct ibs_fabric;

/* Its pointers hold while it is heard. */
struct ibs_event {
    enum ibs_event_type type;
    enum ibs_severity severity;
    const char *kind; /* static, or NULL */
    int64_t time_ns;
    uint8_t time_digits;
    ibs_frame_id frame;              /* or 0 */
    const struct ibs_packet *packet; /* that frame, where it is the one in hand; or NULL */
    const struct ibs_fabric *fabric; /* names the subject */
    struct ibs_subject subject;
    union {
        const struct ibs_notice_view *notice;
        const struct ibs_evidence *evidence;
        const struct ibs_change *change;
        struct {
            const struct ibs_cause *it;
            enum ibs_cause_news news;
            uint32_t count; /* of the falls, links or readings that it adds */
        } cause;
        struct {
            uint32_t state; /* enum ibs_sm_state; after a silence, as last known */
            uint32_t missed;
            bool is_lossy;         /* the capture has lately missed packets */
            bool took_over;        /* its log shows it go from standby to master */
            const char *hindrance; /* in words, or NULL */
        } sm;
    };
};

/* Neither function may feed the analysis or move its clock. */
struct ibs_listener {
    void (*hear)(void *context, const struct ibs_event *event); /* NULL: nobody listens */
    /* Optional: is shown the clock before each event, at each tick, and at the end. */
    void (*time_passed)(void *context, const struct ibs_clock *clock);
    void *context;
    /* A bit for each type that it is told of, read anew for each event. Where it is NULL: all but MADs and packets. */
    const unsigned *wanted;
    /* Optional: this notice comes a few frames on, so its memory may be fetched. */
    void (*expect)(void *context, const struct ibs_notice_view *notice);
};

/* Makes it an event of a manager in this state. */
static inline void ibs_event_set_sm(struct ibs_event *event, uint32_t state, uint32_t missed_polls)
{
    event->type = IBS_ON_SM;
    event->kind = missed_polls ? IBS_SM_SILENT : IBS_SM_ANSWERED;
    event->severity = missed_polls ? IBS_WARNING : IBS_INFO;
    event->sm.state = state;
    event->sm.missed = missed_polls;
    event->sm.is_lossy = event->sm.took_over = false;
    event->sm.hindrance = NULL;
}

#endif
