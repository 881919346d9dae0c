/* The inputs, one after another, as numbered batches of frames. One thread at a time may use it. */
#ifndef IBS_ENGINE_INPUTS_H
#define IBS_ENGINE_INPUTS_H

#include "lib/engine/partition.h"
#include "lib/engine/scan.h"

struct ibs_batch {
    enum ibs_fill outcome; /* IBS_FILL_FAILED ends one input: batches follow until IBS_FILL_END */
    struct ibs_error error;
    struct ibs_source
        *log; /* or NULL: the input that failed so is a log or a topology, and the scan is to take it over */
    struct ibs_block block;
    ibs_frame_id first;
    bool *filtered;             /* for each frame, where there is a BPF filter; else NULL */
    struct ibs_digest *digests; /* after ibs_batch_digest(), for each frame */
    struct ibs_mad_view *mads;  /* beside the digests of MADs; the rest is never touched */
    size_t capacity;            /* of those three */
    struct ibs_partition partition;
    struct ibs_forecast next; /* of the next fill; it may be used until the one after that starts */
    double progress;
    uint64_t drops;
    bool drops_known;
};

void ibs_batch_init(struct ibs_batch *batch);
void ibs_batch_clear(struct ibs_batch *batch);
/* Needs nothing but the batch, so it can run beside the filling of the next. */
void ibs_batch_digest(struct ibs_batch *batch, const struct ibs_digester *digester);

struct ibs_inputs;

struct ibs_inputs *ibs_inputs_open(const struct ibs_scan_options *options, struct ibs_error *error);
void ibs_inputs_close(struct ibs_inputs *inputs);
bool ibs_inputs_have_stream(const struct ibs_inputs *inputs);
void ibs_inputs_fill(struct ibs_inputs *inputs, struct ibs_batch *batch);
/* Before the first fill, with the options' paths, which must all be files. */
void ibs_inputs_allow_unpacking(struct ibs_inputs *inputs, const char *const *paths, unsigned files_ahead);
/* Decompresses a little of a later file. Unlike the rest, it is for any thread at any time. False: nothing to do. */
bool ibs_inputs_unpack(struct ibs_inputs *inputs);
bool ibs_inputs_drops(struct ibs_inputs *inputs, uint64_t *drops);

#endif
