/* The inside of a public record, and how one is filled. abigail-tools takes a header for public by its base name, so
 * this one must not be called record.h. */
#ifndef IBS_API_FILLING_H
#define IBS_API_FILLING_H

#include <ibscope/record.h>

#include "lib/events/finding.h"
#include "lib/events/packet.h"
#include "lib/records/statistics.h"

struct ibs_record_value {
    const char *name;
    const char *text; /* NULL: made when it is asked for, from `field`, the bytes or the number */
    const struct ibs_field *field;
    struct ibs_value value;
    bool is_number, is_bytes;
};

struct ibs_record {
    GArray *values;      /* struct ibs_record_value */
    GHashTable *indexes; /* by name */
    GStringChunk *strings;
    GString *prefix; /* of the names being added */
    GString *scratch;
    const char *const *paths; /* the capture's files */

    /* A packet's headers are listed only once a name calls for them. */
    const struct ibs_packet *packet;
    struct ibs_header headers[IBS_MAX_HEADERS];
    size_t header_count;
    bool listed[IBS_MAX_HEADERS];
    bool frame_listed;
};

void ibs_record_init(struct ibs_record *record, const char *const *paths);
void ibs_record_clear(struct ibs_record *record);
void ibs_record_reset(struct ibs_record *record);

/* Lengthen the prefix by one part, and shorten it again. */
void ibs_record_enter(struct ibs_record *record, const char *key);
void ibs_record_enter_index(struct ibs_record *record, size_t index);
void ibs_record_leave(struct ibs_record *record);

/* The value's name is the prefix, `key` and `suffix`. The result holds until the next is added. */
struct ibs_record_value *ibs_record_add(struct ibs_record *record, const char *key, const char *suffix);
void ibs_record_add_number(struct ibs_record *record, const char *key, uint64_t number);
void ibs_record_add_text(struct ibs_record *record, const char *key, const char *suffix, const char *text);
/* The frame's number, and its file under "file" or "KEY_file". Nothing for no frame. */
void ibs_record_add_frame(struct ibs_record *record, const char *key, ibs_frame_id frame);

void ibs_record_set_packet(struct ibs_record *record, const struct ibs_packet *packet);
/* Adds those of the packet's values that may have this name, or with NULL all, unless they are there already. */
void ibs_record_list_packet(struct ibs_record *record, const char *name);

/* Empties the record, and gives a visitor that fills it. */
struct ibs_statistics_visitor ibs_record_visitor(struct ibs_record *record);
void ibs_record_set_finding(struct ibs_record *record, const struct ibs_finding *finding);

#endif
