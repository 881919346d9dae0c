/* A BPF filter, in tcpdump's language, over frames of any link type. */
#ifndef IBS_CAPTURE_BPF_H
#define IBS_CAPTURE_BPF_H

#include "lib/capture/source.h"

struct ibs_bpf;

/* Fails where the expression fits none of the link types that we read. */
struct ibs_bpf *ibs_bpf_new(const char *expression, struct ibs_error *error);
void ibs_bpf_free(struct ibs_bpf *filter);

enum ibs_bpf_result {
    IBS_BPF_DROP,
    IBS_BPF_KEEP,
    IBS_BPF_FAILED /* the expression does not fit this link type */
};
enum ibs_bpf_result ibs_bpf_match(struct ibs_bpf *filter, const struct ibs_frame *frame, struct ibs_error *error);

#endif
