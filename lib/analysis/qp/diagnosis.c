/* Folds the troubles of all flows into one finding for each kind and cause. */
#include "lib/analysis/qp/evidence.h"
#include "lib/analysis/qp/qps.h"
#include "lib/base/text.h"

enum {
    PACKETS_THAT_SHOW_ONE_DIRECTION = 4
};

struct case_file {
    struct ibs_evidence total;
    uint64_t flows;
    struct suspect {
        const struct ibs_flow *flow;
        struct ibs_evidence evidence;
    } worst[IBS_FINDING_SUBJECTS];
};

static void enter(struct case_file *file, const struct ibs_flow *flow, const struct ibs_evidence *evidence)
{
    struct ibs_evidence *total = &file->total;
    total->count += evidence->count;
    total->cause = evidence->cause;
    total->is_heavy |= evidence->is_heavy;
    for (size_t i = 0; i < IBS_EVIDENCE_SUMS; i++)
        total->sums[i] += evidence->sums[i];
    if (evidence->frame && (!total->frame || evidence->frame < total->frame))
        total->frame = evidence->frame;

    size_t at = MIN(file->flows, (uint64_t)IBS_FINDING_SUBJECTS);
    file->flows++;
    for (; at > 0 && file->worst[at - 1].evidence.count < evidence->count; at--)
        if (at < IBS_FINDING_SUBJECTS)
            file->worst[at] = file->worst[at - 1];
    if (at < IBS_FINDING_SUBJECTS)
        file->worst[at] = (struct suspect){flow, *evidence};
}

static void examine(const struct ibs_flow *flow, struct case_file (*files)[IBS_EVIDENCE_CAUSES])
{
    for (size_t i = 0; i < IBS_DIAGNOSES; i++) {
        const struct ibs_diagnosis *diagnosis = &ibs_diagnoses[i];
        if (!flow->faults && diagnosis->kind != IBS_FINDING_ONE_DIRECTION_ONLY)
            continue;
        struct ibs_evidence evidence = {0};
        diagnosis->weigh(flow, diagnosis->kind, &evidence);
        if (!evidence.count)
            continue;
        if (!evidence.frame && flow->faults)
            evidence.frame = flow->faults->first_frames[diagnosis->kind];
        enter(&files[i][evidence.cause], flow, &evidence);
    }
}

static void report(const struct ibs_diagnosis *diagnosis, const struct case_file *file, bool filtered,
                   GPtrArray *findings)
{
    enum ibs_finding_kind kind = diagnosis->kind;
    g_autoptr(GString) text = g_string_new("On ");
    ibs_append_count(text, file->flows, "QP");
    ibs_append(text, ": ");
    diagnosis->tell(text, &file->total);
    if (filtered && (kind == IBS_FINDING_PACKET_LOSS || kind == IBS_FINDING_CAPTURE_LOSS ||
                     kind == IBS_FINDING_ONE_DIRECTION_ONLY || kind == IBS_FINDING_PEER_NEVER_ANSWERED ||
                     kind == IBS_FINDING_PEER_STOPPED_ANSWERING))
        ibs_append(text, ". The BPF filter dropped packets first, and may be the cause");
    struct ibs_finding *finding =
        ibs_findings_add(findings, kind, file->total.frame, file->total.count, "%s", text->str);

    for (size_t i = 0; i < MIN(file->flows, (uint64_t)IBS_FINDING_SUBJECTS); i++) {
        const struct suspect *suspect = &file->worst[i];
        g_string_truncate(text, 0);
        ibs_append_flow(text, suspect->flow);
        if (file->flows > 1) {
            ibs_append(text, ": ");
            diagnosis->tell(text, &suspect->evidence);
        }
        ibs_finding_add_subject(finding, "%s", text->str);
    }
    if (file->total.is_heavy)
        finding->severity = IBS_WARNING;
    finding->subject_count = file->flows;
}

void ibs_qps_findings(const struct ibs_qps *qps, const struct ibs_analysis_options *options, GPtrArray *findings)
{
    struct case_file(*files)[IBS_EVIDENCE_CAUSES] = g_malloc0_n(IBS_DIAGNOSES, sizeof *files);
    for (uint32_t id = 1; id <= qps->table.last_id; id++)
        if (ibs_flow_table_at(&qps->table, id)->packets)
            examine(ibs_flow_table_at(&qps->table, id), files);

    for (size_t i = 0; i < IBS_DIAGNOSES; i++) {
        uint64_t least = ibs_diagnoses[i].kind == IBS_FINDING_ONE_DIRECTION_ONLY ? PACKETS_THAT_SHOW_ONE_DIRECTION : 1;
        for (size_t cause = 0; cause < IBS_EVIDENCE_CAUSES; cause++)
            if (files[i][cause].total.count >= least)
                report(&ibs_diagnoses[i], &files[i][cause], options->filtered, findings);
    }
    g_free(files);
}
