/* Packets that sFlow sampled. Each shows only what it is by itself, and stands for as many as the rate says. */
#include "lib/analysis/qp/diagnoses.h"
#include "lib/base/text.h"

enum {
    MOST_SAMPLERS = 32
};

struct sampler {
    uint64_t id;
    struct ibs_qp_estimate estimate;
};

static void tell_naks(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(text, evidence->count, "sampled NAK");
    ibs_append(text, " for packets that were lost or overtaken on their way to the NAK's sender");
}

static const struct ibs_diagnosis sequence_naks = {IBS_FINDING_PACKET_LOSS, .tell = tell_naks};

/* Where there is no room, the one that has seen least gives way. */
static struct sampler *sampler_of(GArray *samplers, uint64_t id)
{
    struct sampler *least = NULL;
    for (guint i = 0; i < samplers->len; i++) {
        struct sampler *sampler = &g_array_index(samplers, struct sampler, i);
        if (sampler->id == id)
            return sampler;
        if (!least || sampler->estimate.packets < least->estimate.packets)
            least = sampler;
    }
    if (samplers->len < MOST_SAMPLERS)
        least = &g_array_index(g_array_set_size(samplers, samplers->len + 1), struct sampler, samplers->len - 1);
    *least = (struct sampler){.id = id};
    return least;
}

/* Every switch on the path samples the same packets, so the one that saw most of them speaks for the flow. */
static void estimate(struct ibs_flow_faults *faults, const struct ibs_digest *digest, const struct ibs_sampling *how)
{
    if (!faults->samplers)
        faults->samplers = g_array_new(FALSE, FALSE, sizeof(struct sampler));
    struct ibs_qp_estimate *own = &sampler_of(faults->samplers, how->sampler)->estimate;
    own->packets += how->rate;
    own->wire_bytes += (uint64_t)how->rate * digest->wire_length;
    own->payload_bytes += (uint64_t)how->rate * digest->payload_length;
    if (own->packets >= faults->counters.estimate.packets)
        faults->counters.estimate = *own;
}

static void note_nak(struct ibs_flow *flow, const struct ibs_step *step)
{
    ibs_refusal_count_alone(flow, step);
    if (ibs_opcodes[step->digest->opcode].transport == IBS_DC)
        return;
    if (step->verdict->marks & IBS_MARK_RNR_NAK)
        ibs_rnr_note_nak(flow, step, NULL, true);
    /* What was under way after an RNR NAK draws a sequence NAK too, though nothing was lost. */
    if (step->verdict->marks & IBS_MARK_NAK && ibs_syndrome_value(step->digest->word) == IBS_NAK_SEQUENCE &&
        !flow->faults->counters.rnr_naks_sent) {
        struct ibs_evidence evidence = ibs_step_evidence(flow, step, &sequence_naks);
        ibs_step_tell(step, &evidence);
    }
}

void ibs_sample_note(struct ibs_flow *flow, const struct ibs_step *step, const struct ibs_sampling *how)
{
    const struct ibs_digest *digest = step->digest;
    struct ibs_flow_faults *faults = ibs_flow_faults(flow);
    flow->payload_bytes += step->verdict->new_bytes = digest->payload_length;
    faults->counters.switch_drops += how->is_dropped;
    if (how->rate)
        estimate(faults, digest, how);
    if (!(digest->flags & IBS_DIGEST_UNSOUND))
        note_nak(flow, step);
}
