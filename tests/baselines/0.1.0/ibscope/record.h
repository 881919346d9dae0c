/* Reads values by name from a packet, a QP, a finding or the totals. */
#ifndef IBSCOPE_RECORD_H
#define IBSCOPE_RECORD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Named values. A record belongs to its capture, and so does all that these functions return from it, for as long as
 * the record holds. A value that is absent or unknown, null in the JSON, has no name here: it is never given as 0.
 * Later versions add names and remove none.
 *
 * A name is the value's path in the JSON, with an array's entries counted from 0: "bth.psn", "bth.opcode_name",
 * "notice.details.lid", "records.2.dlid". Flag names and directed routes are one text, with commas between.
 * NULL stands for a record with no values. */
struct ibs_record;

/* False, leaving `*value` alone, where the record has no such value or it is no number. GUIDs and keys are numbers. */
bool ibs_record_number(struct ibs_record *record, const char *name, uint64_t *value);
/* Any value as valid UTF-8 without control characters, or NULL where the record has no such value. */
const char *ibs_record_text(struct ibs_record *record, const char *name);
/* A packet's GID, address, path, text or payload as it is on the wire, with its length in `*size`; else NULL. */
const uint8_t *ibs_record_bytes(struct ibs_record *record, const char *name, size_t *size);
/* The name of each value that the record has, counted from 0 in no promised order, or NULL past the last. */
const char *ibs_record_name(struct ibs_record *record, size_t index);

#ifdef __cplusplus
}
#endif

#endif
