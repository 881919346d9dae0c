/* A QP's requests change their DSCP, and so perhaps their traffic class. */
#include "lib/analysis/qp/diagnoses.h"
#include "lib/base/text.h"

enum fact {
    BEFORE,
    AFTER
};

static void tell_change(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_labelled(text, "requests went from DSCP ", evidence->facts[BEFORE]);
    ibs_append_labelled(text, " to ", evidence->facts[AFTER]);
    if (evidence->count > 1)
        ibs_append_count(g_string_append(text, ", among "), evidence->count, "change");
}

static const struct ibs_diagnosis changed = {IBS_FINDING_DSCP_CHANGED, .tell = tell_change};

void ibs_dscp_note_change(struct ibs_flow *flow, const struct ibs_step *step)
{
    uint32_t before = flow->flags >> IBS_FLOW_DSCP_SHIFT;
    flow->flags ^= (before ^ step->digest->dscp) << IBS_FLOW_DSCP_SHIFT;
    /* Two points of capture may lie on either side of a hop that remarks every packet. */
    if (!(flow->flags & IBS_FLOW_REQUESTED) || (flow->faults && flow->faults->copies.count) ||
        step->digest->flags & IBS_DIGEST_BAD_ICRC)
        return;
    struct ibs_evidence evidence = ibs_step_evidence(flow, step, &changed);
    evidence.facts[BEFORE] = before;
    evidence.facts[AFTER] = step->digest->dscp;
    ibs_step_tell(step, &evidence);
}
