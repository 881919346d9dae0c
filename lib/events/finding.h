/* What is wrong: the kinds of finding, their severities, and a finding as it is shown. */
#ifndef IBS_EVENTS_FINDING_H
#define IBS_EVENTS_FINDING_H

#include <glib.h>
#include <string.h>

#include "dissectors/field.h"
#include "dissectors/frame.h"
#include "lib/events/finding_kinds.h"

enum ibs_severity {
    IBS_INFO,
    IBS_WARNING,
    IBS_ERROR,
    IBS_CRITICAL
};

/* clang-format off */
#define IBS_FINDING_ENUMERATOR(KIND, ...) IBS_FINDING_##KIND,
enum ibs_finding_kind { IBS_FINDING_TABLE(IBS_FINDING_ENUMERATOR) IBS_FINDING_KINDS };
/* clang-format on */

/* The causes of what happens in a fabric. They are findings too, but events of their own type. */
#define IBS_FIRST_CAUSE IBS_FINDING_SWITCH_DOWN
static inline bool ibs_is_cause(enum ibs_finding_kind kind)
{
    return kind >= IBS_FIRST_CAUSE && kind <= IBS_FINDING_COUNTER_ERRORS;
}

struct ibs_finding_type {
    const char *key;   /* "packet_loss" */
    const char *title; /* "Packets lost in the fabric" */
    enum ibs_severity severity;
    const char *advice; /* what to check next */
};
extern const struct ibs_finding_type ibs_finding_types[IBS_FINDING_KINDS];

const char *ibs_severity_key(enum ibs_severity severity);
/* In any letter case. */
bool ibs_severity_parse(const char *text, enum ibs_severity *severity);

/* All zeros is the empty one. */
struct ibs_finding_set {
    uint32_t words[(IBS_FINDING_KINDS + 31) / 32];
};

static inline void ibs_finding_set_add(struct ibs_finding_set *set, enum ibs_finding_kind kind)
{
    set->words[kind / 32] |= 1U << kind % 32;
}

static inline bool ibs_finding_set_has(const struct ibs_finding_set *set, enum ibs_finding_kind kind)
{
    return set->words[kind / 32] >> kind % 32 & 1;
}

static inline bool ibs_finding_set_is_empty(const struct ibs_finding_set *set)
{
    return memcmp(set, &(struct ibs_finding_set){0}, sizeof *set) == 0;
}

enum {
    IBS_FINDING_SUBJECTS = 10
};

/* All evidence of one kind and cause. Its text is valid UTF-8 without control characters. */
struct ibs_finding {
    enum ibs_finding_kind kind;
    enum ibs_severity severity;
    ibs_frame_id frame;          /* the first evidence, or 0 */
    uint64_t count;              /* packets or events */
    char *message;               /* what happened, with the evidence */
    const char *advice;          /* static */
    GPtrArray *subjects;         /* char *: the worst QPs or ports, IBS_FINDING_SUBJECTS at most */
    GArray *about;               /* the same as struct ibs_subject, valid while the analysis lasts; or NULL */
    uint64_t subject_count;      /* all of them */
    GPtrArray *udp_source_ports; /* numbers, not pointers, in rising order; or NULL */
};

void ibs_finding_free(void *item);
/* For g_ptr_array_sort(): the worst first, then by first frame. */
int ibs_finding_order(const void *left, const void *right);

#endif
