/* Hands each MAD to the parts of the management analysis. */
#include "lib/analysis/mad/management.h"

#include "lib/analysis/fabric/cause.h"
#include "lib/analysis/fabric/explained.h"
#include "lib/analysis/fabric/hearsay.h"
#include "lib/analysis/fabric/learn.h"
#include "lib/analysis/mad/cut_mads.h"
#include "lib/analysis/mad/matcher.h"
#include "lib/analysis/mad/notice_log.h"
#include "lib/analysis/mad/recording.h"
#include "lib/analysis/mad/rmpp.h"
#include "lib/analysis/mad/twin_notices.h"

/* How often, on the capture's clock, it looks for waits that are over. */
#define EXPIRY_STEP_NS (10 * IBS_MILLISECOND_NS)

struct ibs_management {
    struct ibs_event_stream *events;
    bool is_endless, has_log;
    int64_t expired_ns;
    struct ibs_mad_recording recording;
    struct ibs_mad_summary summary;
    struct ibs_matcher matcher;
    struct ibs_reassembly reassembly;
    struct ibs_notice_log *notices;
    struct ibs_aging_table unpaired_notices; /* with `has_log` */
    struct ibs_fabric *fabric;
    struct ibs_symptoms symptoms;
};

struct ibs_management *ibs_management_new(struct ibs_event_stream *events, bool is_endless)
{
    struct ibs_management *management = g_new0(struct ibs_management, 1);
    management->events = events;
    management->is_endless = is_endless;
    management->notices = ibs_notice_log_new(events);
    events->fabric = management->fabric = ibs_fabric_new(events);
    management->matcher =
        (struct ibs_matcher){.summary = &management->summary, .events = events, .fabric = management->fabric};
    management->symptoms.events = events;
    events->holder = ibs_symptoms_holder(&management->symptoms);
    ibs_summary_init(&management->summary);
    ibs_matcher_init(&management->matcher);
    ibs_reassembly_init(&management->reassembly, &management->summary.totals);
    return management;
}

void ibs_management_free(struct ibs_management *management)
{
    if (!management)
        return;
    ibs_symptoms_clear(&management->symptoms);
    ibs_fabric_free(management->fabric);
    ibs_notice_log_free(management->notices);
    if (management->has_log)
        ibs_aging_clear(&management->unpaired_notices);
    ibs_reassembly_clear(&management->reassembly);
    ibs_matcher_clear(&management->matcher);
    ibs_summary_clear(&management->summary);
    ibs_recording_clear(&management->recording);
    g_free(management);
}

/* A transfer is one request or one answer, whichever of its segments is seen first. Segment 1 may also start a new
 * transaction under an old ID. */
static enum ibs_match take_segment(struct ibs_management *management, const struct ibs_mad_view *mad, uint32_t number)
{
    bool known = ibs_reassembly_knows(&management->reassembly, mad);
    enum ibs_match match = IBS_MATCH_STRAY;
    if (!known || number == 1)
        match = ibs_matcher_feed(&management->matcher, mad, known);
    if (!known || match == IBS_MATCH_REQUEST || match == IBS_MATCH_ANSWER)
        ibs_reassembly_start(&management->reassembly, mad);
    ibs_reassembly_add(&management->reassembly, mad);
    return match;
}

static enum ibs_match follow_transaction(struct ibs_management *management, const struct ibs_mad_view *mad)
{
    const uint8_t *rmpp = ibs_mad_rmpp(mad->bytes, mad->size);
    switch (rmpp ? ibs_rmpp_type(rmpp) : 0) {
    case IBS_RMPP_DATA:
        return take_segment(management, mad, ibs_rmpp_segment_number(rmpp));
    case IBS_RMPP_STOP:
    case IBS_RMPP_ABORT:
        ibs_reassembly_abort(&management->reassembly, mad);
        ibs_tell_transfer_ended(management->events, mad, ibs_rmpp_status(rmpp));
        return IBS_MATCH_STRAY;
    case IBS_RMPP_ACK:
        return IBS_MATCH_STRAY;
    default:
        return ibs_matcher_feed(&management->matcher, mad, false);
    }
}

void ibs_management_expect(struct ibs_management *management, const struct ibs_mad_view *mad)
{
    ibs_matcher_expect(&management->matcher, mad);
    if (!ibs_mad_announced(mad))
        return;
    ibs_notice_log_expect(management->notices, &mad->notice);
    ibs_fabric_expect_link_trap(management->fabric, mad->notice.source.lid);
}

void ibs_management_expect_copy(const struct ibs_management *management, const struct ibs_mad_view *mad, uint32_t qp,
                                uint32_t psn)
{
    ibs_recording_expect(&management->recording, mad, qp, psn);
}

bool ibs_management_admit(struct ibs_management *management, struct ibs_packet *packet, const struct ibs_mad_view *mad,
                          uint64_t fingerprint)
{
    if (mad->size >= ibs_mad_size && ibs_recording_is_copy(&management->recording, packet, mad, fingerprint)) {
        packet->verdict.marks |= IBS_MARK_DUPLICATE;
        return false;
    }
    ibs_recording_follow_psn(&management->recording, packet, management->events);
    return true;
}

void ibs_management_expect_log(struct ibs_management *management)
{
    management->has_log = true;
    ibs_fabric_expect_hearsay(management->fabric);
    ibs_twin_notices_init(&management->unpaired_notices);
}

bool ibs_management_hear_notice(struct ibs_management *management, const struct ibs_mad_view *mad)
{
    bool is_twin = ibs_notice_is_twin(&management->unpaired_notices, &mad->notice.source, mad->time_ns, true);
    ibs_notice_log_feed(management->notices, mad, is_twin);
    ibs_fabric_feed(management->fabric, mad);
    return !is_twin;
}

static bool was_in_log(struct ibs_management *management, const struct ibs_mad_view *mad)
{
    return management->has_log && mad->topic.method == IBS_METHOD_REPORT &&
           ibs_notice_is_twin(&management->unpaired_notices, &mad->notice.source, mad->time_ns, false);
}

bool ibs_management_feed(struct ibs_management *management, struct ibs_packet *packet, const struct ibs_mad_view *mad,
                         struct ibs_error *error)
{
    ibs_management_tick(management);
    management->summary.totals.mads++;
    if (G_UNLIKELY(packet->dissection.truncated))
        ibs_tell_if_cut(management->events, packet, mad);
    if (mad->size < ibs_mad_size) {
        management->summary.totals.too_short++;
        return true;
    }
    struct ibs_mad_view in_turn = *mad;
    struct ibs_mad_view *view = &in_turn;
    view->packet = packet;
    view->now_ns = management->events->clock.now_ns;
    enum ibs_match match = follow_transaction(management, view);
    if (view->has_notice)
        ibs_notice_log_feed(management->notices, view, match == IBS_MATCH_RETRY || was_in_log(management, view));
    ibs_fabric_feed(management->fabric, view);
    /* What watches without end goes on with the map that it has. */
    return management->is_endless || ibs_fabric_is_within_limits(management->fabric, error);
}

void ibs_management_tick(struct ibs_management *management)
{
    int64_t now_ns = management->events->clock.now_ns;
    if (now_ns - management->expired_ns < EXPIRY_STEP_NS)
        return;
    management->expired_ns = now_ns;
    ibs_recording_settle(&management->recording, management->events, false);
    ibs_matcher_tick(&management->matcher);
    ibs_reassembly_tick(&management->reassembly, now_ns);
    ibs_management_find_causes(management);
    ibs_fabric_review_links(management->fabric, false);
    ibs_symptoms_release(&management->symptoms);
}

/* The listener may have been waiting for a verdict. */
void ibs_management_find_causes(struct ibs_management *management)
{
    if (ibs_fabric_find_causes(management->fabric, false))
        ibs_stream_show_clock(management->events);
}

void ibs_management_finish(struct ibs_management *management)
{
    ibs_recording_settle(&management->recording, management->events, true);
    ibs_matcher_finish(&management->matcher);
    ibs_reassembly_finish(&management->reassembly);
    ibs_fabric_find_causes(management->fabric, true);
    ibs_fabric_review_links(management->fabric, true);
}

void ibs_management_add_evidence(const struct ibs_management *management, struct ibs_cases *cases)
{
    ibs_causes_add_evidence(management->fabric, cases);
    ibs_symptoms_add_evidence(&management->symptoms, cases);
    ibs_notice_log_add_evidence(management->notices, cases);
}

struct ibs_fabric *ibs_management_fabric(const struct ibs_management *management)
{
    return management->fabric;
}

const struct ibs_mad_totals *ibs_management_totals(const struct ibs_management *management)
{
    return &management->summary.totals;
}

GPtrArray *ibs_management_rows(const struct ibs_management *management)
{
    return ibs_summary_rows(&management->summary);
}

GPtrArray *ibs_management_requesters(const struct ibs_management *management)
{
    return ibs_summary_requesters(&management->summary);
}

const struct ibs_notice_totals *ibs_management_notice_totals(const struct ibs_management *management)
{
    return ibs_notice_log_totals(management->notices);
}

GPtrArray *ibs_management_notices(const struct ibs_management *management)
{
    return ibs_notice_log_rows(management->notices);
}
