/* What one line of OpenSM's log says, in upstream's words or in NVIDIA's. */
#ifndef IBS_LOGS_OPENSM_LINE_H
#define IBS_LOGS_OPENSM_LINE_H

#include "dissectors/mad/notice.h"
#include "lib/analysis/fabric/hearsay.h"

enum {
    IBS_PRODUCER_MANAGER = 4 /* of the notices that the SM makes itself, and so never receives */
};

enum ibs_opensm_line_kind {
    IBS_LINE_UNKNOWN,
    IBS_LINE_ROUTINE,     /* known, and of no use */
    IBS_LINE_TRAP,        /* as the SM received it: the `notice`, with the details that follow from its issuer */
    IBS_LINE_KEY_DETAILS, /* of the trap 257 or 258 before it */
    IBS_LINE_REPORT,      /* a `notice` as the SM passed it on */
    IBS_LINE_HEARSAY,
};

struct ibs_opensm_line {
    enum ibs_opensm_line_kind kind;
    uint8_t notice[ibs_notice_size];
    bool has_details;           /* the notice lacks nothing that a later line could tell */
    struct ibs_hearsay hearsay; /* a report may have some too */
};

struct ibs_opensm_parser;

struct ibs_opensm_parser *ibs_opensm_parser_new(void);
void ibs_opensm_parser_free(struct ibs_opensm_parser *parser);
/* `text` is what follows the stamp, and the line points into it. Unless it is `whole`, its end is not trusted. */
void ibs_parse_opensm_line(struct ibs_opensm_parser *parser, const char *text, bool whole,
                           struct ibs_opensm_line *line);

#endif
