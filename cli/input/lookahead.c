/* The second scan, opened when it is first needed and read no further than it is needed. */
#include "cli/input/lookahead.h"

#include "cli/input/signals.h"
#include "lib/analysis/qp/row.h"

struct cli_lookahead {
    struct ibs_scan_options options;
    struct ibs_scan *scan;
    bool ended;
};

struct cli_lookahead *cli_lookahead_new(const struct ibs_scan_options *options)
{
    /* Expiry reuses the ids of rows. */
    if (options->live || options->analysis.idle_ns)
        return NULL;
    for (const char *const *path = options->paths; *path; path++)
        if (g_str_equal(*path, "-") || !g_file_test(*path, G_FILE_TEST_IS_REGULAR))
            return NULL;
    struct cli_lookahead *lookahead = g_new0(struct cli_lookahead, 1);
    lookahead->options = (struct ibs_scan_options){.paths = options->paths, .bpf = options->bpf};
    return lookahead;
}

void cli_lookahead_free(struct cli_lookahead *lookahead)
{
    if (lookahead && lookahead->scan)
        ibs_scan_close(lookahead->scan);
    g_free(lookahead);
}

int32_t cli_lookahead_qpn(struct cli_lookahead *lookahead, uint32_t row_id)
{
    /* The main scan reports any fault of the input. */
    struct ibs_error ignored;
    if (!lookahead->scan)
        lookahead->scan = ibs_scan_open(&lookahead->options, &ignored);
    while (lookahead->scan) {
        struct ibs_qp_row row;
        if (ibs_qps_row(ibs_analysis_qps(ibs_scan_analysis(lookahead->scan)), row_id, &row) && row.qpn != IBS_UNKNOWN)
            return row.qpn;
        if (lookahead->ended || cli_stop_requested())
            break;
        lookahead->ended = ibs_scan_next_block(lookahead->scan) == IBS_SCAN_END;
    }
    return IBS_UNKNOWN;
}
