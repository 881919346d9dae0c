/* The one form of a finding, whichever command shows it. */
#include "cli/render/findings.h"

#include "cli/render/output.h"
#include "cli/render/prose.h"

enum {
    READABLE_WIDTH = 110
};

static void append_heading(GString *text, const struct ibs_finding *finding, const char *const *files)
{
    cli_append_styled(text, cli_severity_style(finding->severity), ibs_severity_key(finding->severity));
    ibs_append(text, ": ");
    cli_append_styled(text, CLI_BOLD, ibs_finding_types[finding->kind].title);
    ibs_append(text, " (");
    ibs_append(text, ibs_finding_types[finding->kind].key);
    if (finding->frame) {
        ibs_append(text, ", ");
        cli_append_frame(text, finding->frame, files);
    }
    ibs_append(text, ")\n");
}

void cli_append_finding(GString *text, const struct ibs_finding *finding, const char *const *files)
{
    size_t width = MIN(cli_output_width(), READABLE_WIDTH);
    guint named = finding->subjects ? finding->subjects->len : 0;
    append_heading(text, finding, files);
    cli_append_wrapped(text, "  ", finding->message, width);
    for (guint i = 0; i < named; i++)
        cli_append_wrapped(text, "  - ", finding->subjects->pdata[i], width);
    if (finding->subject_count > named)
        g_string_append_printf(text, "  - and %" G_GUINT64_FORMAT " more\n", finding->subject_count - named);
    if (finding->advice && *finding->advice)
        cli_append_wrapped(text, "  Next: ", finding->advice, width);
}

void cli_append_findings(GString *text, const GPtrArray *findings, const char *const *files)
{
    cli_append_styled(text, CLI_BOLD, "Findings");
    ibs_append(text, findings->len ? "\n" : ": none\n");
    for (guint i = 0; i < findings->len; i++) {
        if (i > 0)
            ibs_append_char(text, '\n');
        cli_append_finding(text, findings->pdata[i], files);
    }
}
