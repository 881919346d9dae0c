/* Paces and words the progress line. */
#include "cli/input/progress.h"

#include <sys/stat.h>
#include <unistd.h>

#include "cli/render/output.h"

enum {
    FIRST_AFTER_US = 500 * 1000,
    PERIOD_US = 200 * 1000
};

void cli_progress_init(struct cli_progress *progress, bool prints_while_reading)
{
    struct stat output;
    progress->wanted = !prints_while_reading || (fstat(STDOUT_FILENO, &output) == 0 && S_ISREG(output.st_mode));
    progress->due_us = g_get_monotonic_time() + FIRST_AFTER_US;
}

static bool is_due(struct cli_progress *progress)
{
    int64_t now_us = g_get_monotonic_time();
    if (!progress->wanted || now_us < progress->due_us)
        return false;
    progress->due_us = now_us + PERIOD_US;
    return true;
}

void cli_progress_show_share(struct cli_progress *progress, double share)
{
    if (!is_due(progress))
        return;
    g_autofree char *line = g_strdup_printf("%.0f%%", share * 100);
    cli_show_progress(line);
}

void cli_progress_update(struct cli_progress *progress, const struct ibs_scan *scan)
{
    if (!is_due(progress))
        return;
    g_autoptr(GString) line = g_string_new(NULL);
    ibs_append_count(line, ibs_analysis_counts(ibs_scan_analysis(scan))->frames, "frame");
    double fraction = 0;
    if (ibs_scan_progress(scan, &fraction))
        g_string_append_printf(line, ", %.0f%%", fraction * 100);
    else
        ibs_append(line, "; Ctrl-C ends the reading");
    cli_show_progress(line->str);
}
