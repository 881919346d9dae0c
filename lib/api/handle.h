/* The inside of a public capture. */
#ifndef IBS_API_HANDLE_H
#define IBS_API_HANDLE_H

#include <ibscope/ibscope.h>

#include "lib/api/filling.h"
#include "lib/engine/scan.h"

/* The places of a capture's records, after those of enum ibs_table. */
enum {
    PUBLIC_TABLES = IBS_TABLE_CHANGES + 1,
    FINDINGS = PUBLIC_TABLES,
    TABLES,
    PACKET = TABLES,
    TOTALS,
    QP,
    MANAGEMENT,
    FABRIC,
    ALERT,
    RECORDS
};

struct ibs_capture {
    char **paths;
    struct ibs_scan *scan; /* NULL where it could not be opened */
    struct ibs_error error;
    enum ibs_secrets secrets;
    struct ibs_capture_rules *rules; /* or NULL */
    bool started, ended;
    GPtrArray *rows[TABLES]; /* each NULL until it is asked for */
    struct ibs_record records[RECORDS];
};

/* Before the end: reads on to the next packet, which it returns, or to the next pause. */
const struct ibs_packet *ibs_capture_step(struct ibs_capture *capture);
/* Returns false. */
bool ibs_capture_refuse_flags(struct ibs_capture *capture, unsigned unknown);
void ibs_capture_rules_free(struct ibs_capture_rules *rules);

#endif
