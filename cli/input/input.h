/* What every command that reads packets shares: its options, the selection, the loop and the exit status.
 *
 *     enum cli_status status;
 *     struct cli_input *input = cli_input_new(&command, argc, argv, &status);
 *     if (!input)
 *         return status;
 *     if (cli_input_open(input, NULL) && cli_input_read_all(input))
 *         print_results(cli_input_analysis(input));
 *     return cli_input_close(input, status);
 */
#ifndef CLI_INPUT_INPUT_H
#define CLI_INPUT_INPUT_H

#include "cli/input/options.h"
#include "cli/live/live.h"
#include "lib/analysis/qp/row.h"
#include "lib/engine/scan.h"

struct cli_reading_command {
    struct cli_usage usage;
    bool offers_fail_on;
    bool writes_files;         /* it has --force */
    bool moves_files_aside;    /* so a capture in the output's place is no error */
    bool prints_while_reading; /* then the progress line stays away from a terminal or a pager that shows the output */
    bool watches;              /* a pipe is watched without end, so that idle state expires as it does on a port */
    bool has_other_sources;    /* no input is then no usage error; see cli_input_is_given() */
    bool reads_logs;           /* a file may be OpenSM's log */
    bool defaults_to_first_device; /* no input means the first RDMA device, as for ibdump */
};

struct cli_input;

/* Parses the command line. NULL after --help or a usage error, with the exit status in `*status`. */
struct cli_input *cli_input_new(const struct cli_reading_command *command, int argc, char **argv,
                                enum cli_status *status);
/* Reports what went wrong with the input, flushes standard output and frees. Returns the worst of `status`, the
 * input's, the output's and that of --fail-on. */
enum cli_status cli_input_close(struct cli_input *input, enum cli_status status);

/* Whether a file or a port to capture on was named. */
bool cli_input_is_given(const struct cli_input *input);
bool cli_input_is_live(const struct cli_input *input);
/* Whether -f or --verify-crc was given, which only captured frames can serve. */
bool cli_input_needs_frames(const struct cli_input *input);
/* -i and -d as typed. */
const struct cli_live_options *cli_input_port(const struct cli_input *input);
/* They name the port of a source of events, and nothing is captured there. */
void cli_input_claim_port(struct cli_input *input);
/* That of -f, or NULL. */
const char *cli_input_filter(const struct cli_input *input);
/* That of --roce-port, or 0. */
uint16_t cli_input_roce_port(const struct cli_input *input);
/* The files, or the port alone, ending with NULL. cli_input_open() sorts this very list into reading order. */
const char *const *cli_input_names(const struct cli_input *input);
/* The same where there are several, else NULL: what frame references need. */
const char *const *cli_input_files(const struct cli_input *input);
/* Before cli_input_allows_output(): an option names this file (or NULL) to be read. */
void cli_input_also_reads(struct cli_input *input, const char *path);
/* False, with a message, where `path` ("-": standard output) is also read, is a capture and --force was not given, or
 * is a name that must be a slip. Every file that a command writes goes through here. */
bool cli_input_allows_output(const struct cli_input *input, const char *path);
/* The first of those checks alone, for a command that has no struct cli_input. */
bool cli_output_spares(const char *path, char **names);
bool cli_input_is_forced(const struct cli_input *input);

/* Hides the progress line. */
void cli_input_be_silent(struct cli_input *input);
/* Before cli_input_open(), as for cli_live_open(). */
void cli_input_tune_live(struct cli_input *input, uint32_t snap_length, size_t buffer_size);
/* Before cli_input_open(): one more source of events. Its options must outlive the input. */
void cli_input_add_source(struct cli_input *input, const struct ibs_source_type *type, const void *options);
/* Before cli_input_open(): the last file is a log that grows. With `queries_ports`, only its notices are wanted. */
void cli_input_follow(struct cli_input *input, bool queries_ports);
/* Before cli_input_open(): packets come only once these, of enum ibs_question, are answered. */
void cli_input_ask(struct cli_input *input, unsigned questions);
/* Before cli_input_open(): the listener hears only of what is selected, and hears of it at once. */
void cli_input_select_events(struct cli_input *input);

/* Opens the scan; from here on SIGINT and SIGTERM end it cleanly. `analysis` may be NULL; the command line adds to it.
 * On failure, go straight to cli_input_close(). */
bool cli_input_open(struct cli_input *input, const struct ibs_analysis_options *analysis);
struct ibs_scan *cli_input_scan(const struct cli_input *input);
struct ibs_analysis *cli_input_analysis(const struct cli_input *input);

/* As ibs_scan_next(): every frame, selected or not. At a pause it shows progress, flushes a stream's output, and ends
 * the scan after a signal or once standard output is gone. */
enum ibs_scan_step cli_input_next(struct cli_input *input, const struct ibs_packet **packet);
/* On to the next pause or the end, for callers that need only totals and cli_input_selects_row(). It looks at packets
 * only where the selection needs that. */
enum ibs_scan_step cli_input_next_block(struct cli_input *input);
/* For a series over time. With no selection `taker` is given every frame, and the second function reads by blocks. With
 * one it gives packets, of which the caller makes the briefs. */
void cli_input_take_briefs(struct cli_input *input, struct ibs_brief_taker taker);
enum ibs_scan_step cli_input_next_to_select(struct cli_input *input, const struct ibs_packet **packet);
/* Reads to the end, and returns cli_input_has_results(). */
bool cli_input_read_all(struct cli_input *input);
/* Ends the scan early, as no fault. */
void cli_input_stop(struct cli_input *input);
/* After the end: false where the input or the selection was unusable, and nothing should be printed. */
bool cli_input_has_results(const struct cli_input *input);

/* Whether any selector was given, and whether one was that rows alone cannot answer. */
bool cli_input_is_selective(const struct cli_input *input);
bool cli_input_selection_needs_packets(const struct cli_input *input);
/* For the packet that cli_input_next() has just given. An error in --where ends the scan. */
bool cli_input_selects(struct cli_input *input, const struct ibs_packet *packet);
/* --qp and --host decide on the row itself. With other selectors, one of its packets must have been selected. */
bool cli_input_selects_row(const struct cli_input *input, const struct ibs_qp_row *row);

/* For --fail-on: something of this severity was shown, or this list of struct ibs_finding. */
void cli_input_note_severity(struct cli_input *input, enum ibs_severity severity);
void cli_input_note_findings(struct cli_input *input, const GPtrArray *findings);

#endif
