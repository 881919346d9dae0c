/* The findings are plain HTML, so that they show where a viewer blocks scripts. With scripts, their links open panels.
 */
#include "cli/render/prose.h"
#include "cli/report/report.h"

static void append_host_link(GString *link, const struct ibs_address *address)
{
    ibs_append_address(g_string_append(link, "#host="), address);
}

static void append_lid_link(GString *link, uint32_t lid)
{
    struct ibs_address address = ibs_address_of_lid(lid);
    append_host_link(link, &address);
}

/* The forms are those that panels.js reads. Nothing for a subject that the page has no more to say of. */
static void append_link(GString *link, const struct ibs_subject *subject)
{
    switch (subject->kind) {
    case IBS_ABOUT_QP:
        ibs_append_labelled(link, "#qp=", subject->qp.row);
        break;
    case IBS_ABOUT_PORT:
        if (subject->port.guid)
            ibs_append_hex(g_string_append(link, "#node="), subject->port.guid, 16);
        else
            append_lid_link(link, subject->port.lid);
        if (subject->port.number != IBS_NO_PORT)
            ibs_append_labelled(link, "/", (uint64_t)subject->port.number);
        break;
    case IBS_ABOUT_NOTICES:
        if (subject->notices.has_gid && subject->notices.gid[0] != UINT8_MAX) {
            ibs_append_gid(g_string_append(link, "#host="), subject->notices.gid);
            break;
        }
        append_lid_link(link, subject->notices.trap_number == IBS_TRAP_BAD_SWITCH_P_KEY
                                  ? subject->notices.issuer_lid
                                  : ibs_notice_lid(&subject->notices));
        if (subject->notices.has_port)
            ibs_append_labelled(link, "/", subject->notices.port);
        break;
    case IBS_ABOUT_AGENT:
        if (subject->agent.peer.address.kind != IBS_PEER_DIRECTED)
            append_host_link(link, &subject->agent.peer.address);
        break;
    case IBS_ABOUT_SERVICE:
        append_host_link(link, &subject->service.server);
        break;
    case IBS_ABOUT_PRIORITY:
        append_host_link(link, &subject->priority.sender);
        break;
    default:
        break;
    }
}

static void append_subject(GString *page, const char *words, const struct ibs_subject *subject,
                           struct cli_report_names *names)
{
    g_autoptr(GString) link = g_string_new(NULL);
    g_autoptr(GString) text = cli_report_reword(names, words);
    if (subject)
        append_link(link, subject);
    if (link->len == 0) {
        cli_report_markup(page, "<li>%s</li>", text->str);
        return;
    }
    /* Its figures follow a colon. */
    const char *colon = strstr(text->str, ": ");
    g_autofree char *who = g_strndup(text->str, colon ? (size_t)(colon - text->str) : text->len);
    cli_report_markup(page, "<li><a href=\"%s\">%s</a>%s</li>", link->str, who, colon ? colon : "");
}

static void append_finding(GString *page, const struct ibs_finding *finding, struct cli_report_names *names,
                           bool has_links)
{
    const struct ibs_finding_type *type = &ibs_finding_types[finding->kind];
    const char *severity = ibs_severity_key(finding->severity);
    guint named = finding->subjects->len;
    g_autoptr(GString) message = cli_report_reword(names, finding->message);
    g_autoptr(GString) evidence = g_string_new(type->key);
    if (finding->frame)
        cli_append_frame(g_string_append(evidence, ", "), finding->frame, cli_report_several_files(names));
    cli_report_markup(page,
                      "<article class=\"finding %s\">\n<h3><span class=\"badge\">%s</span> %s <small>%s</small></h3>\n"
                      "<p>%s</p>\n<ul>",
                      severity, severity, type->title, evidence->str, message->str);
    for (guint i = 0; i < named; i++)
        append_subject(page, finding->subjects->pdata[i],
                       has_links && finding->about ? &g_array_index(finding->about, struct ibs_subject, i) : NULL,
                       names);
    if (finding->subject_count > named)
        cli_report_markup(page, "<li>and %" G_GUINT64_FORMAT " more</li>", finding->subject_count - named);
    ibs_append(page, "</ul>\n");
    if (finding->advice && *finding->advice)
        cli_report_markup(page, "<p><b>Check next:</b> %s</p>\n", finding->advice);
    ibs_append(page, "</article>\n");
}

/* Not every notice is a finding, yet a reader who stops here must hear of them. */
static void append_notice_hint(GString *page, const struct ibs_analysis *analysis)
{
    uint64_t notices = ibs_management_notice_totals(ibs_analysis_management(analysis))->notices;
    if (notices == 0)
        return;
    ibs_append(page, "<p>The fabric also sent <a href=\"#management\">");
    ibs_append_count(page, notices, "notice");
    ibs_append(page, "</a> of its own.</p>\n");
}

void cli_report_findings(GString *page, const GPtrArray *findings, struct cli_report_names *names,
                         const struct ibs_analysis *analysis)
{
    size_t limit = page->len + CLI_REPORT_FINDINGS_BYTES;
    guint shown = 0;
    ibs_append(page, "<section id=\"findings\">\n<h2>Findings</h2>\n");
    for (; shown < findings->len; shown++) {
        size_t start = page->len;
        append_finding(page, findings->pdata[shown], names, analysis != NULL);
        if (page->len > limit) {
            g_string_truncate(page, start);
            break;
        }
    }
    if (findings->len == 0)
        ibs_append(page, "<p class=\"finding\">None.</p>\n");
    if (analysis)
        append_notice_hint(page, analysis);
    if (shown < findings->len)
        cli_report_markup(page, "<p class=\"left-out\">Left out: %u further findings, which ibscope %s lists.</p>\n",
                          findings->len - shown, analysis ? "stats" : "locate");
    ibs_append(page, "</section>\n");
}
