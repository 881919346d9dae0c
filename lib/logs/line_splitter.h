/* Splits a log into lines as its bytes come, in bounded memory. */
#ifndef IBS_LOGS_LINE_SPLITTER_H
#define IBS_LOGS_LINE_SPLITTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    IBS_MAX_LOG_LINE = 8192 /* OpenSM's own limit is 4096 */
};

/* Starts as all zeros, but for the first three members. */
struct ibs_line_splitter {
    /* A line comes without its end or trailing space. One that is not `whole` is the last, and may be cut short. */
    void (*take)(void *context, const char *line, bool whole);
    void *context;
    bool nul_ends_line; /* Otherwise it drops the start of a line whose end will never come. */
    uint64_t lines;     /* the line feeds before this line */
    uint64_t too_long;  /* lines that were dropped */
    size_t size;        /* past the limit while a long line is dropped */
    char line[IBS_MAX_LOG_LINE + 1];
};

void ibs_split_lines(struct ibs_line_splitter *splitter, const uint8_t *bytes, size_t size);
void ibs_split_last_line(struct ibs_line_splitter *splitter);

#endif
