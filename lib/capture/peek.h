/* What the start of a file tells, without reading it all. */
#ifndef IBS_CAPTURE_PEEK_H
#define IBS_CAPTURE_PEEK_H

#include <stdbool.h>
#include <stdint.h>

struct ibs_peek {
    bool is_capture;  /* in a format that we read, though perhaps damaged or without frames */
    bool is_log;      /* of OpenSM */
    int64_t first_ns; /* 0 where no packet or line tells */
};

/* All zeros for "-" and for what is no regular file, since looking at a pipe would take its bytes. */
struct ibs_peek ibs_peek_at(const char *path);
/* Sorts a list that ends with NULL by the time of each file's first packet. Files that start together keep their order,
 * and what has no such time keeps its place. */
void ibs_sort_by_first_time(char **paths);

#endif
