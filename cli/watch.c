/* `ibscope watch`: joins the input to the rules, and the rules to the sinks. */
#include <signal.h>

#include "cli/render/output.h"
#include "cli/watch/metrics_server.h"
#include "cli/watch/settings.h"
#include "cli/watch/state.h"
#include "lib/analysis/mad/management.h"

/* The share of its time that a live run waits for a slow standard error. */
enum {
    WAITING_PERCENT = 2,
    WAITING_PERCENT_AT_THE_END = 90
};

struct watch {
    const struct cli_watch_settings *settings;
    struct cli_input *input;
    struct cli_sinks *sinks;
    struct ibs_alerter *alerter;
    struct cli_metric_sources metrics;
    struct cli_metrics_server *server; /* or NULL */
    struct cli_state state;
    bool is_live, alerted;
};

static atomic_bool reload_requested;

static void on_hang_up(G_GNUC_UNUSED int number)
{
    atomic_store(&reload_requested, true);
}

/* A sink whose reader has gone must not end the program before the other sinks are flushed. */
static void catch_signals(void)
{
    sigaction(SIGHUP, &(struct sigaction){.sa_handler = on_hang_up, .sa_flags = SA_RESTART}, NULL);
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

static void take_alert(void *context, struct ibs_alert *alert, int64_t now_ns)
{
    struct watch *watch = context;
    watch->alerted = watch->state.has_news = true;
    cli_input_note_severity(watch->input, alert->severity);
    cli_sinks_send(watch->sinks, alert, now_ns);
}

static void recall_alert(void *context, struct ibs_alert *alert)
{
    cli_sinks_recall(((struct watch *)context)->sinks, alert);
}

static void advance_sinks(void *context, int64_t now_ns)
{
    cli_sinks_advance(((struct watch *)context)->sinks, now_ns);
}

static void do_chores(struct watch *watch)
{
    struct ibs_error error;
    cli_metrics_serve(watch->server);
    cli_state_write_if_due(&watch->state);
    if (!atomic_exchange(&reload_requested, false))
        return;
    if (ibs_alerter_load(watch->alerter, &error))
        cli_say("the rules were reloaded");
    else
        cli_say("%s; the old rules stay", error.message);
}

static enum cli_status watch_input(struct watch *watch)
{
    struct cli_input *input = watch->input;
    cli_input_select_events(input);
    if (!cli_input_open(input, &(struct ibs_analysis_options){.listener = ibs_alerter_listener(watch->alerter)}))
        return CLI_FAILED;
    watch->state = (struct cli_state){watch->settings->state, cli_input_analysis(input), .alerter = watch->alerter};
    if (!cli_state_open(&watch->state) ||
        !cli_fabric_files_load(&watch->settings->fabric_files,
                               ibs_management_fabric(ibs_analysis_management(cli_input_analysis(input)))))
        return CLI_FAILED;
    const struct ibs_scan *scan = watch->metrics.scan = cli_input_scan(input);
    watch->is_live = ibs_scan_is_stream(scan);
    if (watch->is_live)
        cli_limit_waiting_to_say(WAITING_PERCENT);
    else
        cli_sinks_allow_waiting(watch->sinks);
    if (ibs_scan_is_catching_up(scan))
        cli_sinks_begin_in_the_past(watch->sinks);
    for (enum ibs_scan_step step = IBS_SCAN_PAUSE; step != IBS_SCAN_END;) {
        step = cli_input_next_block(input);
        if (!ibs_scan_is_catching_up(scan))
            cli_sinks_reach_the_present(watch->sinks);
        do_chores(watch);
        if (cli_sinks_output_is_broken(watch->sinks))
            cli_input_stop(input);
    }
    return CLI_DONE;
}

static enum cli_status run(struct watch *watch)
{
    const struct cli_watch_settings *settings = watch->settings;
    struct ibs_error error;
    if (!ibs_alerter_load(watch->alerter, &error))
        return cli_fail("%s", error.message);
    if (settings->check_rules)
        return CLI_DONE;
    catch_signals();
    for (guint i = 0; i < settings->sinks->len; i++) {
        const struct cli_sink_spec *spec = &g_array_index(settings->sinks, struct cli_sink_spec, i);
        if (!cli_sinks_add(watch->sinks, spec, settings->sinks->len == 1, &error))
            return cli_fail("--sink %s: %s", spec->driver->kind, error.message);
    }
    watch->metrics = (struct cli_metric_sources){.alerter = watch->alerter, .sinks = watch->sinks};
    if (settings->metrics && !(watch->server = cli_metrics_listen(settings->metrics, &watch->metrics, &error)))
        return cli_fail("--metrics %s: %s", settings->metrics, error.message);
    return watch_input(watch);
}

static enum cli_status run_and_flush(const struct cli_watch_settings *settings, struct cli_input *input)
{
    struct watch watch = {.settings = settings, .input = input, .sinks = cli_sinks_new(&settings->format)};
    watch.alerter =
        ibs_alerter_new(&settings->rule_files, &settings->format,
                        &(struct ibs_alert_receiver){take_alert, advance_sinks, &watch, cli_messenger, recall_alert});
    enum cli_status status = run(&watch);

    if (watch.is_live)
        cli_limit_waiting_to_say(WAITING_PERCENT_AT_THE_END);
    cli_metrics_close(watch.server);
    cli_sinks_allow_waiting(watch.sinks);
    ibs_alerter_flush(watch.alerter);
    if (status == CLI_DONE && !cli_state_write(&watch.state))
        status = CLI_FAILED;
    ibs_alerter_finish(watch.alerter);
    if (!watch.alerted && status == CLI_DONE && cli_input_is_given(input) && cli_input_has_results(input) &&
        cli_output_is_terminal())
        cli_say("no alerts in %" G_GUINT64_FORMAT " frames", ibs_analysis_counts(cli_input_analysis(input))->frames);
    status = cli_worse_status(status, cli_sinks_close(watch.sinks, settings->flush_ns));
    ibs_alerter_free(watch.alerter);
    return status;
}

enum cli_status cli_watch(int argc, char **argv)
{
    struct cli_watch_settings settings = {0};
    enum cli_status status = CLI_DONE;
    struct cli_input *input = cli_watch_parse(&settings, argc, argv, &status);
    if (input && settings.print_rules)
        ibs_append(cli_output(), ibs_default_rules());
    else if (input)
        status = run_and_flush(&settings, input);
    if (input)
        status = cli_input_close(input, status);
    cli_watch_settings_clear(&settings);
    return status;
}
