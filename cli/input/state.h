/* What the parts of input.h share: arguments.c takes the command line, files.c guards files, input.c runs the scan. */
#ifndef CLI_INPUT_STATE_H
#define CLI_INPUT_STATE_H

#include "cli/input/input.h"
#include "cli/input/progress.h"
#include "cli/input/selection.h"

struct cli_input {
    const char *command;
    char **names;
    GPtrArray *also_read; /* the paths of other files that the command reads */
    char *bpf;
    guint64 threads;
    char *typed_fail_on;
    gboolean verify_crc, force;
    struct cli_live_options live;
    GArray *sources; /* struct ibs_event_source */
    size_t buffer_size;
    uint32_t snap_length;
    uint16_t roce_port;
    bool is_live, watches, moves_files_aside, reads_logs, follows, queries_ports;
    struct cli_selection *selection;
    bool selective, selects_events;
    ibs_frame_id tested_frame; /* the latest */
    uint16_t tested_sample;
    bool tested_matches;
    struct ibs_listener listener; /* behind the selection */
    unsigned questions;

    enum ibs_severity fail_on;
    bool fail_on_reached;

    struct ibs_scan *scan;
    struct cli_progress progress;
    int64_t hint_due_us; /* when a port without RDMA traffic deserves a word; 0: never */
    int64_t stop_due_us; /* 0 until a signal comes */
    int64_t signal_ns;
    uint64_t frames_at_pause;
    uint64_t drops_told;
    int64_t drops_due_us;
    bool started, ended, interrupted, open_failed;
    bool tells_drops; /* on standard error, since its output has no totals */
};

bool cli_input_reads_a_pipe(const struct cli_input *input);
void cli_input_free(struct cli_input *input);

#endif
