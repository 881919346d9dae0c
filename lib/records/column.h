/* A statistic declared once: its name, its unit and how to read it from a record. Every output derives from that. */
#ifndef IBS_RECORDS_COLUMN_H
#define IBS_RECORDS_COLUMN_H

#include "dissectors/frame.h"
#include "lib/base/text.h"

enum ibs_unit {
    IBS_UNIT_COUNT,
    IBS_UNIT_BYTES,
    IBS_UNIT_NANOSECONDS,
    IBS_UNIT_BITS_PER_SECOND,
    IBS_UNIT_IDENTIFIER, /* a number that measures nothing, such as a QPN */
    IBS_UNIT_REAL,
    IBS_UNIT_FRAME,
    IBS_UNIT_TIME,
    IBS_UNIT_ADDRESS,
    IBS_UNIT_TEXT,
    IBS_UNIT_GROUP,
};

enum ibs_column_trait {
    IBS_COLUMN_SPARSE = 1 << 0, /* a visitor is not told of it while its number is 0 */
    IBS_COLUMN_OF_QP = 1 << 1,
    IBS_COLUMN_OF_HOSTS = 1 << 2,
    IBS_COLUMN_NEEDS_CRC = 1 << 3,
};

/* A value that has been read. The unit says which member holds it. */
struct ibs_cell {
    uint64_t number;
    double real;
    const void *pointer; /* an address, or the record of a group's members */
    GString *text;       /* the caller's; readers find it empty, and append printable UTF-8 */
};

/* A list of these ends with a NULL key. */
struct ibs_column {
    const char *key;
    enum ibs_unit unit;
    unsigned offset;
    /* Is given the record plus `offset`, and returns false for an unknown value. Without it, what lies there is the
     * value: a 64-bit number, an address or a group. */
    bool (*read)(const void *member, struct ibs_cell *cell);
    const struct ibs_column *members;
    unsigned traits;
};

/* The columns of one kind of record, as they apply to one capture. */
struct ibs_schema {
    const struct ibs_column *columns;
    unsigned omitted, unknown; /* columns with these traits are left out, or have no value */
    unsigned time_digits;
};

/* Readers of common members. A negative number, a frame of 0 and a NULL string are unknown. */
bool ibs_read_u32(const void *member, struct ibs_cell *cell);
bool ibs_read_i32(const void *member, struct ibs_cell *cell);
bool ibs_read_i64(const void *member, struct ibs_cell *cell);
bool ibs_read_frame(const void *member, struct ibs_cell *cell);
bool ibs_read_string(const void *member, struct ibs_cell *cell);
/* Ends of readers. The first is false for NULL, the second where no time has passed. */
bool ibs_cell_set_text(struct ibs_cell *cell, const char *text);
bool ibs_cell_set_bit_rate(struct ibs_cell *cell, uint64_t bytes, int64_t duration_ns);

/* Is told each value in turn. Keys are static; a text holds only during the call. */
struct ibs_statistics_visitor {
    void (*begin_group)(void *context, const char *key);
    void (*end_group)(void *context);
    void (*number)(void *context, const char *key, uint64_t value);
    void (*real)(void *context, const char *key, double value); /* may be NULL where no column is a real */
    void (*text)(void *context, const char *key, const char *value);
    void (*frame)(void *context, const char *key, ibs_frame_id frame);
    void (*unknown)(void *context, const char *key);
    void *context;
};

void ibs_visit_record(const struct ibs_schema *schema, const void *record,
                      const struct ibs_statistics_visitor *visitor);

enum {
    IBS_LEAF_DEPTH = 3,
    IBS_LEAF_NAME_SIZE = 48
};

/* A column that is no group, with the way to it. */
struct ibs_leaf {
    char name[IBS_LEAF_NAME_SIZE]; /* "messages.write.count" */
    enum ibs_unit unit;
    const struct ibs_column *path[IBS_LEAF_DEPTH];
    size_t depth;
};

/* A new array of struct ibs_leaf. */
GArray *ibs_schema_leaves(const struct ibs_schema *schema);
bool ibs_leaf_read(const struct ibs_schema *schema, const struct ibs_leaf *leaf, const void *record,
                   struct ibs_cell *cell);
/* The cell's text, made first if it holds a time or an address. */
const char *ibs_cell_text(const struct ibs_schema *schema, enum ibs_unit unit, struct ibs_cell *cell);

#endif
