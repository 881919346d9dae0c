#include "cli/watch/state.h"

#include "cli/render/output.h"
#include "lib/alert/state_file.h"
#include "lib/analysis/mad/management.h"

#define SHORTEST_PAUSE_US (G_USEC_PER_SEC / 10)
#define LONGEST_PAUSE_US G_TIME_SPAN_MINUTE

enum {
    PAUSE_PER_WRITING = 20 /* so that writing takes a twentieth of the time at most */
};

static void transfer(void *context, struct ibs_archive *archive)
{
    const struct cli_state *state = context;
    ibs_analysis_archive(state->analysis, archive);
    ibs_alerter_archive(state->alerter, archive);
}

bool cli_state_write(struct cli_state *state)
{
    if (!state->is_open)
        return true;
    struct ibs_error error;
    int64_t start_us = g_get_monotonic_time();
    bool written = ibs_state_file_write(state->path, transfer, state, &error);
    if (!written && !state->is_failing)
        cli_say("--state %s: %s", state->path, error.message);
    state->is_failing = !written;
    state->has_news = false;
    state->written_us = g_get_monotonic_time();
    state->pause_us = MAX(SHORTEST_PAUSE_US, PAUSE_PER_WRITING * (state->written_us - start_us));
    return written;
}

void cli_state_write_if_due(struct cli_state *state)
{
    if (state->is_open && g_get_monotonic_time() - state->written_us >=
                              (state->has_news ? state->pause_us : MAX(state->pause_us, LONGEST_PAUSE_US)))
        cli_state_write(state);
}

static bool set_aside(const struct cli_state *state, const char *why, const char *then)
{
    g_autofree char *name = ibs_state_file_set_aside(state->path);
    if (name)
        cli_say("--state %s: %s, and is now %s; %s", state->path, why, name, then);
    else
        cli_say("--state %s: %s, and cannot be renamed", state->path, why);
    return name != NULL;
}

static bool resume(struct cli_state *state, struct ibs_archive *archive)
{
    transfer(state, archive);
    /* Its checksum was right, so part of it is in use by now. */
    if (archive->failed || archive->next != archive->end) {
        ibs_alerter_forget(state->alerter);
        set_aside(state, "it makes no sense", "the next run starts afresh");
        return false;
    }
    struct ibs_error error;
    if (ibs_alerter_resume(state->alerter, ibs_management_fabric(ibs_analysis_management(state->analysis)), &error))
        return true;
    cli_say("%s", error.message);
    return false;
}

bool cli_state_open(struct cli_state *state)
{
    if (!state->path)
        return true;
    g_autofree char *bytes = NULL;
    struct ibs_archive archive;
    struct ibs_error error;
    if (ibs_state_file_read(state->path, &bytes, &archive, &error)) {
        state->is_open = !bytes || resume(state, &archive);
    } else if (error.fault == IBS_FAULT_DAMAGED) {
        state->is_open = set_aside(state, error.message, "starting afresh");
    } else {
        cli_say("--state %s: %s", state->path, error.message);
    }
    state->is_open = state->is_open && cli_state_write(state);
    return state->is_open;
}
