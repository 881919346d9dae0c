/* The table of PFC and pause frames. */
#include "lib/analysis/pause/pauses.h"
#include "lib/records/results.h"

/* clang-format off */
#define AT(member) IBS_MEMBER(struct ibs_pause_row, member)
static const struct ibs_column columns[] = {
    {"sender",        IBS_UNIT_ADDRESS,     AT(sender)},
    {"priority",      IBS_UNIT_IDENTIFIER,  AT(priority)},
    {"first_frame",   IBS_UNIT_FRAME,       AT(first_frame)},
    {"pause_frames",  IBS_UNIT_COUNT,       AT(pauses)},
    {"resume_frames", IBS_UNIT_COUNT,       AT(resumes)},
    {"quanta",        IBS_UNIT_COUNT,       AT(quanta)},
    {"paused_ns",     IBS_UNIT_NANOSECONDS, AT(paused_ns)},
    {0},
};
/* clang-format on */

static int longest_first(const void *left, const void *right)
{
    const struct ibs_pause_row *a = *(const struct ibs_pause_row *const *)left;
    const struct ibs_pause_row *b = *(const struct ibs_pause_row *const *)right;
    return (a->paused_ns < b->paused_ns) - (a->paused_ns > b->paused_ns);
}

static GPtrArray *collect(const struct ibs_analysis *analysis)
{
    const struct ibs_pauses *pauses = ibs_analysis_pauses(analysis);
    GPtrArray *rows = g_ptr_array_new();
    for (size_t i = 0; i < ibs_pauses_count(pauses); i++)
        g_ptr_array_add(rows, (void *)ibs_pauses_at(pauses, i));
    g_ptr_array_sort(rows, longest_first);
    return rows;
}

const struct ibs_result_table ibs_pause_table = {"pauses", columns, collect};
