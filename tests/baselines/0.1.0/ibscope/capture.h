/* Opens a capture, walks its packets, and gives its statistics and findings. */
#ifndef IBSCOPE_CAPTURE_H
#define IBSCOPE_CAPTURE_H

#include <ibscope/record.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A capture that is being read and analysed. */
struct ibs_capture;

enum ibs_status {
    IBS_STATUS_OK = 0,
    IBS_STATUS_UNUSABLE = 1, /* unreadable, empty or no capture */
    IBS_STATUS_DAMAGED = 2   /* corrupt, cut short or past a limit: the results cover what came before */
};

/* A flag for opening: check each packet's ICRC and VCRC. */
#define IBS_OPEN_VERIFY_CRC 0x1U

/* Opens a pcap, pcapng or ERF file, compressed or not; "-" is standard input. `flags` is 0 or IBS_OPEN_VERIFY_CRC.
 * Never returns NULL: a capture that could not be opened has no packets, and its status says why. */
struct ibs_capture *ibs_capture_open(const char *path, unsigned flags);
/* The same for several files, read in order as one capture. The list ends with NULL, and is copied. */
struct ibs_capture *ibs_capture_open_files(const char *const *paths, unsigned flags);
/* Frees the capture and its records. Takes NULL. */
void ibs_capture_close(struct ibs_capture *capture);

/* What has gone wrong so far. Ask after the last packet or the results: most faults show only during reading. */
enum ibs_status ibs_capture_status(const struct ibs_capture *capture);
/* One line with the cause and the cure; "" while the status is IBS_STATUS_OK. */
const char *ibs_capture_message(const struct ibs_capture *capture);

/* The next frame, RDMA or not, or NULL at the end. On a pipe it waits. The record holds until the next call of this
 * function or of one that gives results. Its names are those that `ibscope fields` lists, and:
 *
 *     frame     its number in its file, from 1      time      RFC 3339, as text
 *     file      that file's path                    time_ns   nanoseconds since 1970
 *     content   "rdma", "tcp", "arp" and so on      payload   the captured bytes after the transport headers */
struct ibs_record *ibs_capture_next_packet(struct ibs_capture *capture);

/* The results. The first of these calls reads what is left of the capture, much faster than packet by packet. A record
 * holds until the next call of the same function. Names are those of `ibscope stats --json`, joined by dots. */

/* The members of "capture": "frames", "rdma_frames" and so on. An unusable capture has no results. */
struct ibs_record *ibs_capture_totals(struct ibs_capture *capture);
/* One of "qps", counted from 0 in the order of their first packets, or NULL past the last: "address", "qpn",
 * "retransmitted_packets", "messages.write.bytes" and so on. */
struct ibs_record *ibs_capture_qp(struct ibs_capture *capture, size_t index);
/* One of "findings", worst first, or NULL past the last: "kind", "severity", "frame", "count", "title", "message",
 * "advice", "subject_count", and "subjects.0" and on. */
struct ibs_record *ibs_capture_finding(struct ibs_capture *capture, size_t index);

#ifdef __cplusplus
}
#endif

#endif
