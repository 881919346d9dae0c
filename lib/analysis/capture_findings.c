#include "lib/analysis/capture_findings.h"

#include "lib/base/text.h"

static void explain_no_rdma(const struct ibs_capture_counts *counts, bool filtered, GPtrArray *findings)
{
    g_autoptr(GString) text = g_string_new(filtered ? "The BPF filter let through " : "The capture holds ");
    ibs_append_count(text, counts->frames, "frame");
    const char *separator = " (";
    for (enum ibs_content content = 0; content < IBS_CONTENT_COUNT; content++) {
        if (!counts->contents[content])
            continue;
        g_string_append_printf(text, "%s%" G_GUINT64_FORMAT " %s", separator, counts->contents[content],
                               ibs_content_label(content));
        separator = ", ";
    }
    ibs_append(text, counts->frames ? "), and no RDMA packet" : "");

    struct ibs_finding *finding =
        ibs_findings_add(findings, IBS_FINDING_NO_RDMA_TRAFFIC, 0, counts->frames, "%s", text->str);
    if (filtered)
        finding->advice = "Run it without -f to see whether the filter dropped the RDMA packets.";
    else if (counts->contents[IBS_CONTENT_CUT] > counts->frames / 2)
        finding->advice = "The snap length is too short to reach the BTH: capture at least 128 bytes of each frame.";
    else if (counts->contents[IBS_CONTENT_IPOIB])
        finding->advice = "An IPoIB interface shows only its IP packets: capture the port itself with ibdump or "
                          "'ibscope capture -d DEVICE'.";
}

void ibs_capture_findings(const struct ibs_capture_counts *counts, const struct ibs_analysis_options *options,
                          GPtrArray *findings)
{
    if (!counts->contents[IBS_CONTENT_RDMA])
        explain_no_rdma(counts, options->filtered, findings);
    if (counts->dropped) {
        g_autoptr(GString) frames = g_string_new(NULL);
        ibs_append_count(frames, counts->dropped, "frame");
        ibs_findings_add(findings, IBS_FINDING_CAPTURE_LOSS, 0, counts->dropped,
                         "The capture itself reports %s dropped", frames->str);
    }
}
