/* The notices of a capture, counted by source. */
#ifndef IBS_ANALYSIS_MAD_NOTICE_ROW_H
#define IBS_ANALYSIS_MAD_NOTICE_ROW_H

#include "lib/events/notice.h"

struct ibs_notice_row {
    struct ibs_notice_source source;
    enum ibs_severity severity; /* the worst */
    uint64_t count;             /* notices, without their copies */
    ibs_frame_id first_frame;
    int64_t first_ns, last_ns;
};

struct ibs_notice_totals {
    uint64_t notices, copies;
    uint64_t unlisted; /* notices whose row was dropped, as the longest idle, for lack of room */
};

struct ibs_management;

const struct ibs_notice_totals *ibs_management_notice_totals(const struct ibs_management *management);
/* A new array of const struct ibs_notice_row *: the worst first, then the most frequent. The pointers hold until the
 * analysis next takes a frame. Free it with g_ptr_array_unref(). */
GPtrArray *ibs_management_notices(const struct ibs_management *management);

#endif
