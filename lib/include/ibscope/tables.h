/* A capture's management plane, flow control and fabric, as `ibscope stats --json` and `ibscope fabric --json` have
 * them.
 *
 * These are results: the first call reads what is left of the capture, a record holds until the next call of the same
 * function (for a row, with the same table), and an unusable capture has none. */
#ifndef IBSCOPE_TABLES_H
#define IBSCOPE_TABLES_H

#include <ibscope/capture.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each is the array of that name in the JSON. */
enum ibs_table {
    IBS_TABLE_CONNECTIONS = 0,
    IBS_TABLE_PAUSES = 1, /* times are for a link of 100 Gb/s */
    IBS_TABLE_TRANSACTIONS = 2,
    IBS_TABLE_REQUESTERS = 3,
    IBS_TABLE_NOTICES = 4,
    IBS_TABLE_NODES = 5,
    IBS_TABLE_LINKS = 6,
    IBS_TABLE_SUBNET_MANAGERS = 7,
    IBS_TABLE_CHANGES = 8
};

/* One row, counted from 0 in the JSON's order. NULL past the last, and for a table that this version does not know. */
struct ibs_record *ibs_capture_row(struct ibs_capture *capture, enum ibs_table table, size_t index);
/* The totals of "management": "mads", "unanswered", "rmpp.completed" and so on. */
struct ibs_record *ibs_capture_management(struct ibs_capture *capture);
/* What the map of the fabric lacks: "partial", "gaps.open_ends" and its kin, and "changes_omitted". */
struct ibs_record *ibs_capture_fabric(struct ibs_capture *capture);

/* Starts the fabric from the output of ibnetdiscover, and names its nodes by a map in the format of infiniband-diags.
 * Either path may be NULL. Call it before any packet or result. False makes the capture unusable, and its message
 * says why. */
bool ibs_capture_load_fabric(struct ibs_capture *capture, const char *topology, const char *node_name_map);

#ifdef __cplusplus
}
#endif

#endif
