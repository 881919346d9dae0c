#include "cli/watch/sources.h"

#include "cli/render/output.h"
#include "cli/watch/argument.h"
#include "lib/capture/peek.h"
#include "lib/sources/counters/counter_poll.h"

#define SHORTEST_PERIOD_NS (IBS_SECOND_NS / 10)

bool cli_read_time(const char *option, const char *text, int64_t least_ns, int64_t *time_ns)
{
    if (ibs_parse_duration(text, time_ns) && *time_ns >= least_ns)
        return true;
    cli_say("%s takes a time such as 30s%s, not '%s'", option, least_ns ? ", 100ms at least" : "", text);
    return false;
}

static bool read_key(const char *option, const char *argument, uint64_t *key)
{
    struct ibs_error error;
    if (!argument)
        return true;
    g_autofree char *text = cli_secret_argument(argument, &error);
    if (text && ibs_parse_number(text, UINT64_MAX, key))
        return true;
    cli_say("%s: %s", option, text ? "a key is a number of 64 bits, in hexadecimal after 0x" : error.message);
    return false;
}

/* The option of a source that tells of the present, or NULL. */
static const char *live_source(const struct cli_watch_settings *settings)
{
    if (settings->subscribe)
        return "--subscribe";
    if (settings->typed.poll_counters)
        return "--poll-counters";
    return settings->typed.local_counters ? "--local-counters" : NULL;
}

/* -d and -i choose the sources' port. Beside counters alone, an interface's name still means a capture. */
static void choose_port(struct cli_watch_settings *settings, struct cli_input *input)
{
    const struct cli_live_options *port = cli_input_port(input);
    if (!settings->subscribe && !port->device && port->interface && !g_ascii_isdigit(*port->interface))
        return;
    cli_input_claim_port(input);
    settings->subscription.device = settings->local_counters.device = port->device;
    settings->subscription.port = settings->local_counters.port = port->interface;
}

static bool is_regular(const char *name)
{
    return !g_str_equal(name, "-") && g_file_test(name, G_FILE_TEST_IS_REGULAR);
}

/* Beside a live source, a file can only be a log that grows. */
static bool follow_log(const struct cli_watch_settings *settings, struct cli_input *input)
{
    const char *source = live_source(settings);
    if (!source && !settings->typed.follow)
        return true;
    const char *last = NULL;
    for (const char *const *name = cli_input_names(input); *name && !cli_input_is_live(input); last = *name++) {
        if (is_regular(*name) ? !ibs_peek_at(*name).is_capture : !settings->subscribe)
            continue;
        if (source)
            cli_say("%s reads no file but OpenSM's log: give one or the other", source);
        else
            cli_say("--follow is for OpenSM's log; for a capture that grows, pipe it in: tail -c +1 -f FILE");
        return false;
    }
    if (last && is_regular(last))
        cli_input_follow(input, settings->typed.query_ports);
    if (!last && settings->typed.follow)
        cli_say("--follow needs a file: name OpenSM's log");
    return last || !settings->typed.follow;
}

static bool check(const struct cli_watch_settings *settings, const struct cli_input *input)
{
    const char *source = live_source(settings);
    bool has_no_packets = source && (settings->subscribe || !cli_input_is_given(input));
    if (!settings->subscribe && (settings->typed.query_ports || settings->typed.renew || settings->typed.sa_key))
        cli_say("--query-ports, --renew and --sa-key need --subscribe");
    else if (settings->typed.m_key && !settings->subscribe && !settings->typed.poll_counters)
        cli_say("--m-key needs --subscribe or --poll-counters");
    else if (has_no_packets && cli_input_is_selective(input))
        cli_say("%s has no packets to select from: use a rule or a silence instead", source);
    else if (has_no_packets && cli_input_needs_frames(input))
        cli_say("%s has no frames for -f or --verify-crc to look at: leave them out", source);
    else if (!source && !cli_input_is_given(input) && !settings->print_rules && !settings->check_rules)
        cli_say("no input: name a capture file, OpenSM's log, - for standard input, a port, or --subscribe; see "
                "'ibscope watch --help'");
    else
        return true;
    return false;
}

static bool read_values(struct cli_watch_settings *settings)
{
    struct ibs_subscription_options *options = &settings->subscription;
    const char *renew = settings->typed.renew ? settings->typed.renew : CLI_DEFAULT_RENEW;
    const char *poll = settings->typed.poll_counters;
    options->query_ports = settings->typed.query_ports;
    options->has_map = settings->fabric_files.topology != NULL;
    return cli_read_time("--renew", renew, SHORTEST_PERIOD_NS, &options->renew_ns) &&
           (!poll || cli_read_time("--poll-counters", poll, SHORTEST_PERIOD_NS, &options->poll_ns)) &&
           read_key("--sa-key", settings->typed.sa_key, &options->sa_key) &&
           read_key("--m-key", settings->typed.m_key, &options->m_key);
}

bool cli_watch_add_sources(struct cli_watch_settings *settings, struct cli_input *input)
{
    if (live_source(settings)) {
        choose_port(settings, input);
        cli_input_be_silent(input);
    }
    /* A subscription polls through its own port. */
    if (settings->subscribe || settings->typed.poll_counters)
        cli_input_add_source(input, settings->subscribe ? &ibs_subscription_source : &ibs_counter_poll_source,
                             &settings->subscription);
    if (settings->typed.local_counters)
        cli_input_add_source(input, &ibs_local_counter_source, &settings->local_counters);
    return check(settings, input) && follow_log(settings, input) && read_values(settings);
}
