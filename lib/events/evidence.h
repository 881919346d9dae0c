/* What an analysis has decided about one subject. It is told once, and never taken back. */
#ifndef IBS_EVENTS_EVIDENCE_H
#define IBS_EVENTS_EVIDENCE_H

#include "lib/events/finding.h"
#include "lib/events/subject.h"

enum {
    IBS_EVIDENCE_SUMS = 8,
    IBS_EVIDENCE_FACTS = 3
};

/* The variant of a case that takes all those for which there was no room. */
#define IBS_OTHER_VARIANTS UINT64_MAX

enum ibs_evidence_role {
    IBS_NEWS,
    IBS_ADDENDUM,   /* completes the figures of earlier news, so rules are not shown it */
    IBS_ESCALATION, /* earlier news has added up to a higher severity; its figures are counted already */
};

/* The diagnosis says what the variant, the sums, the flags and the facts mean. */
struct ibs_evidence {
    const struct ibs_diagnosis *diagnosis;
    uint64_t variant; /* evidence of one diagnosis and variant makes one finding */
    enum ibs_evidence_role role;
    enum ibs_severity severity;
    bool is_explained;  /* by a cause in the fabric, which makes it a finding apart */
    const char *advice; /* static */
    struct ibs_subject subject;
    ibs_frame_id frame; /* where it began, or 0 */
    int64_t time_ns;    /* of that frame, or as near as is known */
    uint64_t count;
    uint64_t sums[IBS_EVIDENCE_SUMS];   /* these add up, like the count */
    uint64_t flags;                     /* these are joined */
    uint64_t facts[IBS_EVIDENCE_FACTS]; /* of these, a finding keeps the earliest */
    const void *details;                /* likewise; it lasts as long as the analysis */
};

/* All evidence of one diagnosis and variant. */
struct ibs_case {
    struct ibs_evidence total; /* the earliest, with the figures of all and the highest severity */
    uint64_t subject_count;
    GPtrArray *udp_ports; /* or NULL */
    size_t worst_count;
    struct ibs_evidence worst[IBS_FINDING_SUBJECTS]; /* each the total of one subject */
};

/* One way to come to a kind of finding, and the words for it. It is a constant, in the file that decides it. */
struct ibs_diagnosis {
    enum ibs_finding_kind kind;
    /* The evidence, or a total of it, without its subject. */
    void (*tell)(GString *text, const struct ibs_evidence *evidence);

    /* The rest is optional. */
    void (*sum_up)(GString *text, const struct ibs_case *whole); /* the message; else "On 2 QPs: " and the total */
    void (*name_subject)(GString *text, const struct ibs_evidence *total); /* where the subject alone says too little */
    uint64_t (*weigh)(const struct ibs_evidence *total); /* ranks the subjects, in place of their counts */
    const char *advice;                                  /* in place of the kind's */
    const char *if_filtered;                             /* ends the message where a BPF filter was at work */
    uint32_t least_count;                                /* for a finding */
    bool lists_bare_subjects;                            /* without the figures of each */
    bool lists_udp_ports;                                /* those of its QPs */
    bool is_told_once;                                   /* of a subject, so that none need be remembered */
};

/* News with the usual severity and advice, and no figures yet. */
struct ibs_evidence ibs_evidence_of(const struct ibs_diagnosis *diagnosis, const struct ibs_subject *subject,
                                    ibs_frame_id frame, int64_t time_ns);

#endif
