/* The columns of the estimate of interrupt moderation. */
#include "lib/records/results.h"

static bool set_rate(struct ibs_cell *cell, const struct ibs_moderated_host *host, uint64_t count, double per_ns)
{
    if (host->active_ns > 0)
        cell->real = (double)count * per_ns / (double)host->active_ns;
    return host->active_ns > 0;
}

bool ibs_read_completion_rate(const void *host, struct ibs_cell *cell)
{
    return set_rate(cell, host, ((const struct ibs_moderated_host *)host)->completions, 1e6);
}

IBS_READER(read_interrupt_rate, struct ibs_moderation_row, set_rate(cell, it->host, it->queue.interrupts, 1e9))
IBS_READER(read_batch, struct ibs_moderation_row,
           (cell->real = (double)it->host->completions / (double)it->queue.interrupts, true))
IBS_NUMBER_READER(read_mean_delay, struct ibs_moderation_row,
                  (it->queue.delay_ns + it->host->completions / 2) / it->host->completions)

/* clang-format off */
#define HOST(member) IBS_MEMBER(struct ibs_moderated_host, member)
static const struct ibs_column host_columns[] = {
    {"address",                 IBS_UNIT_ADDRESS, HOST(address)},
    {"completions",             IBS_UNIT_COUNT,   HOST(completions)},
    {"completions_per_ms",      IBS_UNIT_REAL,    .read = ibs_read_completion_rate},
    {"peak_completions_per_ms", IBS_UNIT_COUNT,   HOST(peak_completions)},
    {0},
};

#define AT(member) IBS_MEMBER(struct ibs_moderation_row, member)
const struct ibs_column ibs_moderation_columns[] = {
    {"",                          IBS_UNIT_GROUP,       AT(host), ibs_read_pointer, host_columns},
    {"profile_microseconds",      IBS_UNIT_IDENTIFIER,  AT(profile.microseconds)},
    {"profile_completions",       IBS_UNIT_IDENTIFIER,  AT(profile.completions)},
    {"interrupts_per_second",     IBS_UNIT_REAL,        .read = read_interrupt_rate},
    {"completions_per_interrupt", IBS_UNIT_REAL,        .read = read_batch},
    {"mean_delay_ns",             IBS_UNIT_NANOSECONDS, .read = read_mean_delay},
    {"max_delay_ns",              IBS_UNIT_NANOSECONDS, AT(queue.max_delay_ns)},
    {0},
};
/* clang-format on */
