/* Totals in words. */
#include "cli/stats/overview.h"

static void append_if_any(GString *text, uint64_t count, const char *words)
{
    if (count)
        g_string_append_printf(text, ", %" G_GUINT64_FORMAT " %s", count, words);
}

static void append_drops(GString *text, const struct cli_input *input, const struct ibs_capture_counts *counts)
{
    if (counts->drops_known)
        g_string_append_printf(text, "; %" G_GUINT64_FORMAT " dropped by the capture", counts->dropped);
    else if (ibs_scan_is_stream(cli_input_scan(input)))
        ibs_append(text, "; drops unknown");
}

void cli_append_capture_overview(GString *text, const struct cli_input *input)
{
    const struct ibs_analysis *analysis = cli_input_analysis(input);
    const struct ibs_capture_counts *counts = ibs_analysis_counts(analysis);
    ibs_append_count(text, counts->frames, "frame");
    if (counts->last_ns > counts->first_ns) {
        ibs_append(text, " in ");
        ibs_append_duration(text, counts->last_ns - counts->first_ns);
    }
    g_string_append_printf(text, ": %" G_GUINT64_FORMAT " RDMA", counts->contents[IBS_CONTENT_RDMA]);
    size_t remarks = text->len;
    append_if_any(text, counts->samples, "from sFlow");
    append_if_any(text, counts->truncated, "cut by the snap length");
    append_if_any(text, counts->malformed, "malformed");
    append_if_any(text, counts->duplicates, "recorded twice");
    append_if_any(text, counts->bad_icrc, "with a bad ICRC");
    append_if_any(text, counts->bad_vcrc, "with a bad VCRC");
    if (ibs_analysis_options(analysis)->verify_crc && counts->bad_icrc + counts->bad_vcrc == 0)
        ibs_append(text, ", no bad CRC");
    if (text->len > remarks) {
        memcpy(text->str + remarks, " (", sizeof(char[2]));
        ibs_append_char(text, ')');
    }
    for (enum ibs_content content = IBS_CONTENT_RDMA + 1; content < IBS_CONTENT_COUNT; content++)
        append_if_any(text, counts->contents[content], ibs_content_label(content));
    append_drops(text, input, counts);
    if (counts->mirror_lost)
        g_string_append_printf(text, "; %" G_GUINT64_FORMAT " lost by the mirror", counts->mirror_lost);
    if (ibs_qps_expired(ibs_analysis_qps(analysis)))
        g_string_append_printf(text, "; %" G_GUINT64_FORMAT " idle QPs forgotten",
                               ibs_qps_expired(ibs_analysis_qps(analysis)));
}

static void append_management(GString *text, const struct ibs_analysis *analysis)
{
    const struct ibs_mad_totals *totals = ibs_management_totals(ibs_analysis_management(analysis));
    ibs_append_count(text, totals->requests, "request");
    ibs_append(text, " in ");
    ibs_append_count(text, totals->mads, "MAD");
    append_if_any(text, totals->unanswered, "unanswered");
    append_if_any(text, totals->errors, "answered with an error");
    append_if_any(text, totals->too_short, "too short to read");
    append_if_any(text, totals->rmpp_completed, "RMPP completed");
    append_if_any(text, totals->rmpp_aborted + totals->rmpp_incomplete + totals->rmpp_too_large, "RMPP not completed");
    append_if_any(text, totals->unlisted, "not listed for lack of room");
}

void cli_append_section_remark(GString *text, enum cli_section_kind kind, const struct ibs_analysis *analysis)
{
    if (kind == CLI_TRANSACTIONS)
        append_management(text, analysis);
    else if (kind == CLI_PAUSES)
        g_string_append_printf(text, "times are for a link of %g Gb/s (--link-speed)",
                               ibs_pauses_link_gbps(ibs_analysis_pauses(analysis)));
}
