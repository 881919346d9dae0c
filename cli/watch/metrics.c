/* The name and the meaning of each metric. */
#include "cli/watch/metrics.h"

struct page {
    GString *text;
    const char *name; /* of the metric being written */
};

static void begin(struct page *page, const char *name, const char *help)
{
    page->name = name;
    g_string_append_printf(page->text, "# HELP ibscope_%s %s\n# TYPE ibscope_%s %s\n", name, help, name,
                           g_str_has_suffix(name, "_total") ? "counter" : "gauge");
}

G_GNUC_PRINTF(3, 4) static void labelled(const struct page *page, uint64_t value, const char *labels, ...)
{
    va_list arguments;
    va_start(arguments, labels);
    g_string_append_printf(page->text, "ibscope_%s{", page->name);
    g_string_append_vprintf(page->text, labels, arguments);
    g_string_append_printf(page->text, "} %" G_GUINT64_FORMAT "\n", value);
    va_end(arguments);
}

static void single(struct page *page, const char *name, const char *help, uint64_t value)
{
    begin(page, name, help);
    g_string_append_printf(page->text, "ibscope_%s %" G_GUINT64_FORMAT "\n", name, value);
}

static void write_input(struct page *page, const struct ibs_scan *scan)
{
    const struct ibs_capture_counts *capture = ibs_analysis_counts(ibs_scan_analysis(scan));
    single(page, "frames_total", "Frames read, or MADs of a subscription.", capture->frames);
    if (capture->drops_known)
        single(page, "frames_dropped_total", "Frames that the capture dropped.", capture->dropped);
    const struct ibs_source_type *type;
    uint64_t value = 0;
    for (size_t i = 0; (type = ibs_event_sources_gauge(ibs_scan_sources(scan), i, &value)); i++)
        if (type->gauge)
            single(page, type->gauge_name, type->gauge_help, value);
}

static void write_events(struct page *page, const struct ibs_event_counts *counts)
{
    uint64_t others = counts->other_notices;
    begin(page, "notices_total", "Traps and notices, without their copies.");
    for (unsigned trap = 0; trap < IBS_COUNTED_TRAPS; trap++) {
        if (ibs_name_of(ibs_trap_names, trap))
            labelled(page, counts->traps[trap], "trap=\"%u\"", trap);
        else
            others += counts->traps[trap];
    }
    labelled(page, counts->vendor_notices, "trap=\"vendor\"");
    labelled(page, others, "trap=\"other\"");
    begin(page, "findings_total", "Times that evidence of each kind of finding came.");
    for (int kind = 0; kind < IBS_FINDING_KINDS; kind++)
        if (kind != IBS_FINDING_TRAP)
            labelled(page, counts->findings[kind], "kind=\"%s\"", ibs_finding_types[kind].key);
}

struct column {
    const char *name, *help;
    size_t offset; /* of a uint64_t */
};

static uint64_t value_in(const void *counts, const struct column *column)
{
    return G_STRUCT_MEMBER(uint64_t, counts, column->offset);
}

static void write_rules(struct page *page, const struct ibs_alerter *alerter)
{
    static const struct column columns[] = {
        {"alerts_firing", "Conditions that have begun and not ended.", offsetof(struct ibs_rule_counts, firing)},
        {"alerts_silenced_total", "Alerts that a silence held back.", offsetof(struct ibs_rule_counts, silenced)},
        {"rule_errors_total", "Calls of a rule's functions that failed.", offsetof(struct ibs_rule_counts, errors)},
    };
    struct ibs_rule_counts counts;
    begin(page, "alerts_total", "Alerts raised, without the resolved ones.");
    for (size_t i = 0; ibs_alerter_counts(alerter, i, &counts); i++)
        for (enum ibs_severity severity = IBS_INFO; severity <= IBS_CRITICAL; severity++)
            labelled(page, counts.alerts[severity], "rule=\"%s\",severity=\"%s\"", counts.rule,
                     ibs_severity_key(severity));
    for (const struct column *column = columns; column < columns + G_N_ELEMENTS(columns); column++) {
        begin(page, column->name, column->help);
        for (size_t i = 0; ibs_alerter_counts(alerter, i, &counts); i++)
            labelled(page, value_in(&counts, column), "rule=\"%s\"", counts.rule);
    }
    single(page, "rules_last_reload_successful", "Whether the rules were last read without an error.",
           !ibs_alerter_load_failed(alerter));
}

static void write_sinks(struct page *page, const struct cli_sinks *sinks)
{
    static const struct column columns[] = {
        {"sink_delivered_total", "Alerts delivered.", offsetof(struct cli_sink_counts, delivery.delivered)},
        {"sink_undelivered_total", "Alerts given up.", offsetof(struct cli_sink_counts, delivery.undelivered)},
        {"sink_failures_total", "Attempts that failed.", offsetof(struct cli_sink_counts, delivery.failures)},
        {"sink_summed_total", "Alerts past the rate cap, summed up.", offsetof(struct cli_sink_counts, summed)},
        {"sink_waiting", "Alerts that wait to be delivered.", offsetof(struct cli_sink_counts, delivery.waiting)},
    };
    struct cli_sink_counts counts;
    for (const struct column *column = columns; column < columns + G_N_ELEMENTS(columns); column++) {
        begin(page, column->name, column->help);
        for (size_t i = 0; cli_sinks_counts(sinks, i, &counts); i++)
            labelled(page, value_in(&counts, column), "sink=\"%s\"", counts.name);
    }
}

void cli_append_metrics(GString *text, const struct cli_metric_sources *sources)
{
    struct page page = {.text = text};
    begin(&page, "build_info", "The version of ibscope.");
    labelled(&page, 1, "version=\"%s\"", IBSCOPE_VERSION);
    write_input(&page, sources->scan);
    write_events(&page, ibs_alerter_event_counts(sources->alerter));
    write_rules(&page, sources->alerter);
    write_sinks(&page, sources->sinks);
}
