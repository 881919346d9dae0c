/* The table of PFC and pause frames. */
#include "cli/stats/sections.h"

static bool read_priority_or_all(const void *record, struct ibs_cell *cell)
{
    int priority = ((const struct ibs_pause_row *)record)->priority;
    if (priority == IBS_ALL_PRIORITIES)
        return ibs_cell_set_text(cell, "all");
    ibs_append_signed(cell->text, priority);
    return true;
}

/* clang-format off */
#define AT(member) .offset = offsetof(struct ibs_pause_row, member)
static const struct ibs_column columns[] = {
    {"sender",        IBS_UNIT_ADDRESS,     AT(sender)},
    {"priority",      IBS_UNIT_IDENTIFIER,  AT(priority), ibs_read_i32},
    {"first_frame",   IBS_UNIT_FRAME,       AT(first_frame)},
    {"pause_frames",  IBS_UNIT_COUNT,       AT(pauses)},
    {"resume_frames", IBS_UNIT_COUNT,       AT(resumes)},
    {"quanta",        IBS_UNIT_COUNT,       AT(quanta)},
    {"paused_ns",     IBS_UNIT_NANOSECONDS, AT(paused_ns)},
    {0},
};

static const struct cli_shown view[] = {
    {"SENDER",   "sender",        .rank = 0},
    {"PRIORITY", .derived = {.unit = IBS_UNIT_TEXT, .read = read_priority_or_all}},
    {"PAUSES",   "pause_frames",  0, .traits = CLI_SHOWN_ALWAYS},
    {"RESUMES",  "resume_frames", 1, .traits = CLI_SHOWN_ALWAYS},
    {"PAUSED",   "paused_ns",     0, .traits = CLI_SHOWN_ALWAYS | CLI_SHOWN_TROUBLE},
    {"FRAME",    "first_frame",   .rank = 2},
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

const struct cli_section_type cli_pauses_section = {
    "pauses", "Pause frames", columns, view, NULL, collect, cli_chosen_pause,
};
