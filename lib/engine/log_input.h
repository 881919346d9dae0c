/* The inputs of a scan that have proved to be OpenSM's log, read one at a time. */
#ifndef IBS_ENGINE_LOG_INPUT_H
#define IBS_ENGINE_LOG_INPUT_H

#include "lib/capture/text_input.h"
#include "lib/logs/opensm_log.h"

/* Starts as all zeros. */
struct ibs_log_input {
    struct ibs_opensm_log_options options;
    struct ibs_opensm_log *log;
    struct ibs_stream *text; /* NULL between files */
    const char *path;
    bool is_endless; /* a pipe, or a file that is followed */
    bool has_caught_up;
    int64_t written_s;
    int64_t arrival_us; /* of the latest line */
};

/* Takes the source over. `follow` goes on past its end, where it is a plain file. */
void ibs_log_input_start(struct ibs_log_input *input, struct ibs_source *source, const char *path, bool follow,
                         struct ibs_analysis *analysis);
/* Reads a block, waiting at most `timeout_ms` for it. */
enum ibs_read ibs_log_input_read(struct ibs_log_input *input, int timeout_ms, struct ibs_error *error);
/* The log's clock, which runs on from its last line while no more comes. 0 before the first. */
int64_t ibs_log_input_now_ns(const struct ibs_log_input *input);
/* Ends the file, if there is one, and tells how many lines were skipped. */
void ibs_log_input_end(struct ibs_log_input *input, const struct ibs_messenger *messenger);
void ibs_log_input_clear(struct ibs_log_input *input);

#endif
