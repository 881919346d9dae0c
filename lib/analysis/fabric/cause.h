/* What is wrong with the fabric, one cause at a time, and which symptoms each explains. */
#ifndef IBS_ANALYSIS_FABRIC_CAUSE_H
#define IBS_ANALYSIS_FABRIC_CAUSE_H

#include "lib/analysis/fabric/fabric.h"
#include "lib/events/event.h"

enum {
    IBS_WATCHED_COUNTERS = 13
};

/* Either port is NULL where the map lacks it. */
struct ibs_cause_link {
    const struct ibs_port *port, *peer;
    const struct ibs_port *former; /* of a recabling: the far end before */
};

enum ibs_cause_state {
    IBS_CAUSE_OVER,
    IBS_CAUSE_STANDS,
    IBS_CAUSE_ABSORBED, /* over, because a wider cause stands for it */
    IBS_CAUSE_REPLACED, /* over, because its cables now lead elsewhere */
};

/* There is one for each kind and source. It stays where it is until the fabric is freed, and can begin again. */
struct ibs_cause {
    enum ibs_finding_kind kind;
    enum ibs_severity severity;
    enum ibs_cause_state state;
    char source[96];
    char *local_name; /* its own copy, where the subject is a port of this host */
    struct ibs_subject subject;
    uint32_t round;                        /* how often it has begun */
    uint32_t count;                        /* the falls of a flap; the links of any other */
    bool is_inferred;                      /* from traps alone, so that its ports may be unknown */
    bool is_untold;                        /* it has begun or changed since the stream last heard of it */
    ibs_frame_id frame;                    /* where this round began */
    int64_t began_ns, active_ns, ended_ns; /* on the stream's clock */
    int64_t began_time_ns;                 /* on the capture's */
    int64_t due_ns;                        /* when to look at it again, or 0 */

    /* In all its rounds, for the findings. */
    struct {
        ibs_frame_id frame;
        uint64_t count;
        enum ibs_severity severity;
        bool is_any;
    } told;

    GArray *links;    /* struct ibs_cause_link */
    GPtrArray *hosts; /* const struct ibs_node *: those that are down, or that a switch cuts off */
    struct ibs_rate rate, usual_rate;
    struct {
        uint16_t risen[IBS_WATCHED_COUNTERS];
        bool is_saturated;
        int64_t interval_ns;
    } errors;
};

static inline bool ibs_cause_stands(const struct ibs_cause *cause)
{
    return cause && cause->state == IBS_CAUSE_STANDS;
}

static inline const struct ibs_cause_link *ibs_cause_link(const struct ibs_cause *cause, guint index)
{
    return &g_array_index(cause->links, struct ibs_cause_link, index);
}

/* A new array of const struct ibs_cause *: all of this kind that ever stood. */
GPtrArray *ibs_fabric_causes(const struct ibs_fabric *fabric, enum ibs_finding_kind kind);
struct ibs_cases;
void ibs_causes_add_evidence(const struct ibs_fabric *fabric, struct ibs_cases *cases);
/* Printable text: `leaf04` or `gpu[061-080]`; and what happened there, or how it ended. */
void ibs_append_cause_place(GString *text, const struct ibs_cause *cause);
void ibs_append_cause(GString *text, const struct ibs_cause *cause);
/* Both of those, as a finding has them. */
void ibs_append_cause_story(GString *text, const struct ibs_cause *cause);
/* Of const struct ibs_node *, as Slurm writes them: `gpu[061-080,095],oss02`. A long list ends "and 12 more". */
void ibs_append_host_list(GString *text, const GPtrArray *hosts);
/* Returns how many machines those nodes are, since one may have several adapters. */
guint ibs_count_hosts(const GPtrArray *hosts);

const char *ibs_error_counter_name(size_t index);
/* Of `counter_errors`. The bit error rate is 0 without symbol errors, or where the link's rate is unknown. */
double ibs_cause_errors_per_second(const struct ibs_cause *cause);
double ibs_cause_bit_error_rate(const struct ibs_cause *cause);

enum ibs_symptom_kind {
    IBS_NO_SYMPTOM,
    IBS_SYMPTOM_LINK_TRAP, /* from the LID in `at` */
    IBS_SYMPTOM_ABSENCE,   /* of the node in `at` */
    IBS_SYMPTOM_SLOW_LINK, /* on `port` of that node */
};

/* What a cause may explain. It holds no pointer, so that the question can wait for its answer. */
struct ibs_symptom {
    uint8_t kind; /* enum ibs_symptom_kind */
    uint8_t port;
    struct ibs_mad_peer at;
};

#define IBS_LONGEST_SYMPTOM_WAIT_NS (25 * IBS_SECOND_NS)

struct ibs_symptom ibs_symptom_of(const struct ibs_event *event);
struct ibs_symptom ibs_symptom_of_evidence(const struct ibs_evidence *evidence);
/* These take the times of its first and last events. It is undecided while a sweep may yet explain it. */
bool ibs_symptom_is_undecided(const struct ibs_fabric *fabric, const struct ibs_symptom *symptom, int64_t last_time_ns);
/* NULL where nothing explains it. */
const struct ibs_cause *ibs_symptom_cause(const struct ibs_fabric *fabric, const struct ibs_symptom *symptom,
                                          int64_t first_time_ns);

#endif
