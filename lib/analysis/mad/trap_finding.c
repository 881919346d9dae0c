#include "lib/analysis/mad/trap_finding.h"

#include "lib/analysis/fabric/explained.h"
#include "lib/base/text.h"

static const char *advice_on(const struct ibs_notice_source *source, const char *usual)
{
    switch (ibs_notice_is_subnet_trap(source) ? source->trap_number : 0) {
    case IBS_TRAP_GID_OUT_OF_SERVICE:
        return "Unless it was shut down, check the host and its cable.";
    case IBS_TRAP_UNPATH:
        return "Check the SM's log for the link or switch that was lost.";
    case IBS_TRAP_LINK_STATE:
        return "See which port changed with 'ibscope fabric' or iblinkinfo; unless that was planned, check its cable.";
    case IBS_TRAP_LINK_INTEGRITY:
        return "Read the port's symbol errors with perfquery, and reseat or replace its cable.";
    case IBS_TRAP_BUFFER_OVERRUN:
        return "Check that both ends of the link agree on MTU and VLs, then its cable.";
    case IBS_TRAP_FLOW_CONTROL_WATCHDOG:
        return "The far end sends no flow control: check that it is alive, and the operational VLs at both ends.";
    case IBS_TRAP_BAD_M_KEY:
        return "Look for a rogue SM, or a tool without the M_Key, on the sender that the trap is about.";
    case IBS_TRAP_BAD_P_KEY:
    case IBS_TRAP_BAD_SWITCH_P_KEY:
        return "Check the partitions of the sender that the trap is about.";
    case IBS_TRAP_BAD_Q_KEY:
        return "Check the Q_Key that the application uses on the sender that the trap is about.";
    default:
        return usual;
    }
}

static void tell_count(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(text, evidence->count, "notice");
}

/* Never the details of a notice, which may hold a key. */
static void sum_up(GString *text, const struct ibs_case *whole)
{
    const struct ibs_notice_source *first = &whole->total.subject.notices;
    tell_count(text, &whole->total);
    if (whole->subject_count > 1)
        ibs_append_count(g_string_append(text, " from "), whole->subject_count, "source");
    ibs_append(text, whole->total.variant == IBS_OTHER_VARIANTS ? " of other kinds, such as " : ": ");
    ibs_append_notice_title(text, first);
    if (first->generic)
        g_string_append_printf(text, " (trap %u)", first->trap_number);
    ibs_append_notice_source(g_string_append(text, whole->subject_count > 1 ? ", first from " : " from "), first);
}

static const struct ibs_diagnosis trap = {IBS_FINDING_TRAP, tell_count, sum_up, .is_told_once = true};

static uint64_t kind_of(const struct ibs_notice_source *source)
{
    return (uint64_t)source->vendor_id << 32 | (uint64_t)source->generic << 24 | (uint64_t)source->mgmt_class << 16 |
           source->trap_number;
}

void ibs_add_trap_evidence(const struct ibs_fabric *fabric, struct ibs_cases *cases, const struct ibs_notice_row *row)
{
    if (row->severity < IBS_WARNING)
        return;
    struct ibs_subject source = {IBS_ABOUT_NOTICES, .notices = row->source};
    ibs_frame_id frame = ibs_frame_shown(row->first_frame);
    struct ibs_evidence evidence = ibs_evidence_of(&trap, &source, frame, row->first_ns);
    evidence.variant = kind_of(&row->source);
    evidence.severity = row->severity;
    evidence.count = row->count;
    evidence.advice = advice_on(&row->source, evidence.advice);
    ibs_add_as_explained(fabric, cases, evidence);
}
