/* For each kind of transport finding: what a flow adds to it, and how that is worded. */
#ifndef IBS_ANALYSIS_QP_EVIDENCE_H
#define IBS_ANALYSIS_QP_EVIDENCE_H

#include "lib/analysis/qp/flow.h"

enum {
    IBS_DIAGNOSES = 16,
    IBS_EVIDENCE_SUMS = 7,
    IBS_EVIDENCE_CAUSES = IBS_VIOLATIONS
};

/* What one flow, or all of them, adds to a finding. */
struct ibs_evidence {
    uint64_t count;
    uint64_t sums[IBS_EVIDENCE_SUMS];
    unsigned cause;
    bool is_heavy; /* enough to make a warning of what is otherwise information */
    ibs_frame_id frame;
};

/* `weigh` leaves the count 0 where the flow has no such faults. `tell` words the evidence of one flow or of all. */
struct ibs_diagnosis {
    enum ibs_finding_kind kind;
    void (*weigh)(const struct ibs_flow *flow, enum ibs_finding_kind kind, struct ibs_evidence *evidence);
    void (*tell)(GString *text, const struct ibs_evidence *evidence);
};

/* All but one_direction_only need the flow's `faults`. */
extern const struct ibs_diagnosis ibs_diagnoses[IBS_DIAGNOSES];

#endif
