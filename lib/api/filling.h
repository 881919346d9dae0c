/* The inside of a public record, and how one is filled. abigail-tools takes a header for public by its base name, so
 * this one must not be called record.h. */
#ifndef IBS_API_FILLING_H
#define IBS_API_FILLING_H

#include <ibscope/record.h>

#include "lib/records/column.h"

enum {
    IBS_RECORD_DEPTH = 8
};

struct ibs_record_value {
    const char *name;
    const char *text; /* NULL: made when it is asked for, from `field`, the bytes or the number */
    const struct ibs_field *field;
    struct ibs_value value;
    double real;
    bool is_number, is_real, is_bytes;
};

struct ibs_record {
    GArray *values;      /* struct ibs_record_value */
    GHashTable *indexes; /* by name */
    GStringChunk *strings;
    GString *prefix; /* of the names being added */
    struct {
        size_t outer_length; /* of the prefix */
        size_t entries;      /* so far, in a list */
    } levels[IBS_RECORD_DEPTH];
    size_t depth;
    GString *scratch;
    const char *const *paths; /* the capture's files */

    /* A packet's headers are listed only once a name calls for them. */
    const struct ibs_packet *packet;
    struct ibs_item headers[IBS_MAX_HEADERS];
    size_t header_count;
    bool listed[IBS_MAX_HEADERS];
    bool frame_listed;
};

void ibs_record_init(struct ibs_record *record, const char *const *paths);
void ibs_record_clear(struct ibs_record *record);
void ibs_record_reset(struct ibs_record *record);

/* Each empties the record first. Bytes, of a packet or of a column's header, are not copied. */
void ibs_record_set(struct ibs_record *record, const struct ibs_schema *schema, const void *result);
void ibs_record_set_packet(struct ibs_record *record, const struct ibs_packet *packet, enum ibs_secrets secrets);
/* Adds those of the packet's values that may have this name, or with NULL all, unless they are there already. */
void ibs_record_list_packet(struct ibs_record *record, const char *name);

#endif
