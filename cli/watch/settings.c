/* Declares the options of `watch`, and checks them. */
#include "cli/watch/settings.h"

#include "cli/render/output.h"
#include "cli/watch/argument.h"
#include "cli/watch/sources.h"

#define DEFAULT_FLUSH "5s"

static bool add_label(struct ibs_alert_format *format, size_t index, const char *label)
{
    static const char *const taken[] = {"alertname", "severity", "source", NULL};
    const char *value = label + strcspn(label, "=");
    g_autofree char *name = g_strndup(label, (size_t)(value - label));
    if (!g_regex_match_simple("\\A(?!__)[A-Za-z_][A-Za-z0-9_]*\\z", name, G_REGEX_RAW, 0) || strlen(value) < 2) {
        cli_say("--label takes NAME=VALUE, with letters, digits and underscores in the name, not '%s'", label);
        return false;
    }
    if (g_strv_contains(taken, name) || g_strv_contains((const char *const *)format->label_names, name)) {
        cli_say("--label: the name '%s' is in use already", name);
        return false;
    }
    GString *printable = g_string_new(NULL);
    ibs_append_escaped(printable, value + 1, strlen(value + 1));
    format->label_names[index] = g_steal_pointer(&name);
    format->label_values[index] = g_string_free(printable, FALSE);
    return true;
}

static bool read_format(struct cli_watch_settings *settings, const struct cli_input *input)
{
    size_t count = settings->typed.labels ? g_strv_length(settings->typed.labels) : 0;
    settings->format = (struct ibs_alert_format){cli_input_files(input), settings->typed.show_keys,
                                                 g_new0(char *, count + 1), g_new0(char *, count + 1)};
    for (size_t i = 0; i < count; i++)
        if (!add_label(&settings->format, i, settings->typed.labels[i]))
            return false;
    return true;
}

static bool add_sink(struct cli_watch_settings *settings, const char *argument, enum ibs_severity min_severity)
{
    struct cli_sink_spec spec;
    struct ibs_error error;
    if (!cli_parse_sink(argument, min_severity, &spec, &error)) {
        cli_say("--sink: %s", error.message);
        return false;
    }
    g_array_append_val(settings->sinks, spec);
    return true;
}

static bool read_sinks(struct cli_watch_settings *settings)
{
    enum ibs_severity min_severity = IBS_INFO;
    if (settings->typed.min_severity && !ibs_severity_parse(settings->typed.min_severity, &min_severity)) {
        cli_say("--min-severity takes info, warning, error or critical, not '%s'", settings->typed.min_severity);
        return false;
    }
    settings->sinks = g_array_new(FALSE, FALSE, sizeof(struct cli_sink_spec));
    for (char **argument = settings->typed.sinks; argument && *argument; argument++)
        if (!add_sink(settings, *argument, min_severity))
            return false;
    int choices = settings->typed.json + settings->typed.quiet;
    for (guint i = 0; i < settings->sinks->len; i++) {
        const struct cli_sink_spec *spec = &g_array_index(settings->sinks, struct cli_sink_spec, i);
        choices += cli_sink_writes_lines(spec) && !spec->target;
    }
    if (choices > 1) {
        cli_say("standard output takes one of --json, --quiet, and a sink of text or json with no file");
        return false;
    }
    if (choices == 1 && !settings->typed.json)
        return true;
    return add_sink(settings, settings->typed.json ? "json" : "text", min_severity);
}

/* A sink only appends, but that spoils a capture or a rule file as well. */
static bool check_sink_files(const struct cli_watch_settings *settings, struct cli_input *input)
{
    const struct cli_sink_spec *specs = (const void *)settings->sinks->data;
    cli_fabric_files_protect(&settings->fabric_files, input);
    for (char **path = settings->rule_files.paths; path && *path; path++)
        cli_input_also_reads(input, *path);
    cli_input_also_reads(input, cli_secret_file(settings->typed.sa_key));
    cli_input_also_reads(input, cli_secret_file(settings->typed.m_key));
    for (guint i = 0; i < settings->sinks->len; i++)
        if (!cli_sink_writes_lines(&specs[i]))
            cli_input_also_reads(input, cli_secret_file(specs[i].target));
    if (settings->state && (g_str_equal(settings->state, "-") || !cli_input_allows_output(input, settings->state))) {
        if (g_str_equal(settings->state, "-"))
            cli_say("--state needs the name of a file");
        return false;
    }
    cli_input_also_reads(input, settings->state);
    for (guint i = 0; i < settings->sinks->len; i++)
        if (cli_sink_writes_lines(&specs[i]) &&
            !cli_input_allows_output(input, specs[i].target ? specs[i].target : "-"))
            return false;
    return true;
}

static struct cli_input *parse(struct cli_watch_settings *settings, int argc, char **argv, enum cli_status *status)
{
    /* clang-format off */
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &settings->typed.json, "Print each alert as a line of JSON", NULL},
        {"quiet", 'q', 0, G_OPTION_ARG_NONE, &settings->typed.quiet, "Print no alerts; only send them", NULL},
        {"sink", 0, 0, G_OPTION_ARG_STRING_ARRAY, &settings->typed.sinks,
         "Also send alerts to text:FILE, json:FILE, syslog, command:PROGRAM, webhook:URL, slack:URL or "
         "alertmanager:URL. Options follow the kind: slack,min-severity=error,rate=5/min:URL", "SINK"},
        {"min-severity", 0, 0, G_OPTION_ARG_STRING, &settings->typed.min_severity,
         "Leave out alerts below info, warning, error or critical, unless a sink says otherwise", "SEVERITY"},
        {"label", 0, 0, G_OPTION_ARG_STRING_ARRAY, &settings->typed.labels,
         "Add this to every alert, to tell subnets apart", "NAME=VALUE"},
        {"flush-timeout", 0, 0, G_OPTION_ARG_STRING, &settings->typed.flush_timeout,
         "At the end, wait this long for a sink (default " DEFAULT_FLUSH ")", "TIME"},
        {"metrics", 0, 0, G_OPTION_ARG_STRING, &settings->metrics,
         "Serve Prometheus metrics, on loopback unless a host is given", "[HOST:]PORT"},
        {"show-keys", 0, 0, G_OPTION_ARG_NONE, &settings->typed.show_keys, "Do not redact management keys", NULL},
        CLI_FABRIC_FILES_OPTIONS(&settings->fabric_files),
        {"rules", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &settings->rule_files.paths,
         "Add to the rules, or change them, with this Lua file; SIGHUP reads it again", "FILE"},
        {"no-default-rules", 0, 0, G_OPTION_ARG_NONE, &settings->typed.no_default_rules,
         "Use only the rules of --rules", NULL},
        {"print-rules", 0, 0, G_OPTION_ARG_NONE, &settings->print_rules, "Print the default rules, and exit", NULL},
        {"check-rules", 0, 0, G_OPTION_ARG_NONE, &settings->check_rules, "Load the rules, and exit", NULL},
        {"state", 0, 0, G_OPTION_ARG_FILENAME, &settings->state,
         "Keep the fabric, the counts and the firing alerts in this file, for the next run", "FILE"},
        {"follow", 0, 0, G_OPTION_ARG_NONE, &settings->typed.follow,
         "Keep reading OpenSM's log as it grows, also after it is rotated", NULL},
        {"subscribe", 0, 0, G_OPTION_ARG_NONE, &settings->subscribe,
         "Get notices from the subnet manager, with no sniffer; -d and -i choose the port", NULL},
        {"query-ports", 0, 0, G_OPTION_ARG_NONE, &settings->typed.query_ports,
         "Read a switch's ports after its trap 128, to say which one changed", NULL},
        {"poll-counters", 0, 0, G_OPTION_ARG_STRING, &settings->typed.poll_counters,
         "Read the error counters of all switch ports this often, and never reset them", "TIME"},
        {"local-counters", 0, 0, G_OPTION_ARG_NONE, &settings->typed.local_counters,
         "Watch the counters of this host's RDMA ports, or of that of -d and -i; needs no root", NULL},
        {"renew", 0, 0, G_OPTION_ARG_STRING, &settings->typed.renew,
         "Renew the subscription this often (default " CLI_DEFAULT_RENEW ")", "TIME"},
        {"sa-key", 0, 0, G_OPTION_ARG_STRING, &settings->typed.sa_key, "Subscribe with this key", "KEY|@FILE"},
        {"m-key", 0, 0, G_OPTION_ARG_STRING, &settings->typed.m_key, "Read ports with this M_Key", "KEY|@FILE"},
        {0},
    };
    /* clang-format on */
    const struct cli_reading_command command = {
        .usage = {.operands = "[FILE...]",
                  .summary = "Turns traps, notices and findings into few, clear alerts, from a capture, a pipe, a "
                             "port, OpenSM's log, a subscription or counters.",
                  .examples = "  ibscope watch linkflap.pcap\n"
                              "  ibscope watch --follow --topology fabric.txt /var/log/opensm.log\n"
                              "  ibscope watch --local-counters\n"
                              "  ibscope watch --subscribe --query-ports --sink alertmanager:http://127.0.0.1:9093\n",
                  .options = options},
        .offers_fail_on = true,
        .reads_logs = true,
        .writes_files = true,
        .prints_while_reading = true,
        .watches = true,
        .has_other_sources = true};
    return cli_input_new(&command, argc, argv, status);
}

struct cli_input *cli_watch_parse(struct cli_watch_settings *settings, int argc, char **argv, enum cli_status *status)
{
    struct cli_input *input = parse(settings, argc, argv, status);
    if (!input)
        return NULL;
    const char *flush = settings->typed.flush_timeout ? settings->typed.flush_timeout : DEFAULT_FLUSH;
    settings->rule_files.with_defaults = !settings->typed.no_default_rules;
    if (cli_watch_add_sources(settings, input) && read_format(settings, input) && read_sinks(settings) &&
        check_sink_files(settings, input) && cli_read_time("--flush-timeout", flush, 0, &settings->flush_ns))
        return input;
    *status = cli_input_close(input, CLI_FAILED);
    return NULL;
}

void cli_watch_settings_clear(struct cli_watch_settings *settings)
{
    g_free(settings->metrics);
    g_free(settings->state);
    cli_fabric_files_clear(&settings->fabric_files);
    g_strfreev(settings->rule_files.paths);
    g_strfreev(settings->format.label_names);
    g_strfreev(settings->format.label_values);
    g_clear_pointer(&settings->sinks, g_array_unref);
    g_free(settings->typed.min_severity);
    g_free(settings->typed.flush_timeout);
    g_free(settings->typed.renew);
    g_free(settings->typed.poll_counters);
    g_free(settings->typed.sa_key);
    g_free(settings->typed.m_key);
    g_strfreev(settings->typed.sinks);
    g_strfreev(settings->typed.labels);
}
