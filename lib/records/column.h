/* A result declared once, as columns: each has a name, a unit and a way to read it. Every output derives from that.
 *
 *     #define AT(member) IBS_MEMBER(struct ibs_pause_row, member)
 *     const struct ibs_column ibs_pause_columns[] = {
 *         {"sender", IBS_UNIT_ADDRESS, AT(sender)},
 *         {"share",  IBS_UNIT_REAL,    .read = read_share},
 *         {0},
 *     }; */
#ifndef IBS_RECORDS_COLUMN_H
#define IBS_RECORDS_COLUMN_H

#include "lib/base/text.h"
#include "lib/records/walk.h"

enum ibs_unit {
    IBS_UNIT_COUNT,
    IBS_UNIT_BYTES,
    IBS_UNIT_NANOSECONDS,
    IBS_UNIT_OFFSET, /* nanoseconds with a sign */
    IBS_UNIT_BITS_PER_SECOND,
    IBS_UNIT_IDENTIFIER, /* a number that measures nothing, such as a QPN */
    IBS_UNIT_REAL,
    IBS_UNIT_BOOLEAN,
    IBS_UNIT_FRAME,
    IBS_UNIT_TIME,
    IBS_UNIT_HEX64, /* such as a GUID */
    IBS_UNIT_ADDRESS,
    IBS_UNIT_TEXT,
    IBS_UNIT_GROUP,  /* `members` read the record that it points to. With the key "" they join the outer record */
    IBS_UNIT_LIST,   /* `members` read each entry. One member with the key "" makes the entries plain values */
    IBS_UNIT_MAP,    /* likewise, but each entry has a key, as in a group. With the key "" they join the outer record */
    IBS_UNIT_HEADER, /* the fields of a packet's header */
};

enum ibs_column_trait {
    IBS_COLUMN_SPARSE = 1 << 0,   /* a visitor is not told of it while its number is 0 */
    IBS_COLUMN_OPTIONAL = 1 << 1, /* a visitor is not told of it while it is unknown, or is an empty text or list */
    IBS_COLUMN_NONZERO = 1 << 2,  /* 0 is unknown */
    IBS_COLUMN_OF_QP = 1 << 3,
    IBS_COLUMN_OF_HOSTS = 1 << 4,
    IBS_COLUMN_OF_TOTAL = 1 << 5,
    IBS_COLUMN_NEEDS_CRC = 1 << 6,
};

/* A value that has been read. The unit says which member holds it. */
struct ibs_cell {
    uint64_t number;
    double real;
    const void *pointer; /* an address, or the record that the members read */
    GString *text;       /* the caller's; readers find it empty */
    struct ibs_header header;
    const char *key; /* of a map's entry */
    /* For readers: which entry of the innermost list or map is being read, and the schema's `context`. */
    size_t index;
    const void *context;
};

/* Is given the record plus the column's `offset`. False for an unknown value, or past the last entry. */
typedef bool ibs_reader(const void *member, struct ibs_cell *cell);

/* How a member is stored. A negative number and a NULL string are unknown. */
enum ibs_storage {
    IBS_STORED_IN_PLACE, /* an address, a group, or the characters of a text */
    IBS_STORED_U8,
    IBS_STORED_U16,
    IBS_STORED_U32,
    IBS_STORED_U64,
    IBS_STORED_I32,
    IBS_STORED_I64,
    IBS_STORED_STRING,
    IBS_STORED_POINTERS, /* a list's GPtrArray, or NULL */
    IBS_STORED_ELEMENTS, /* a list's GArray */
};

/* clang-format off */
#define IBS_MEMBER(type, member) \
    .offset = offsetof(type, member), \
    .storage = _Generic(&((type *)0)->member, \
        bool *: IBS_STORED_U8, uint8_t *: IBS_STORED_U8, uint16_t *: IBS_STORED_U16, uint32_t *: IBS_STORED_U32, \
        uint64_t *: IBS_STORED_U64, int32_t *: IBS_STORED_I32, int64_t *: IBS_STORED_I64, \
        char **: IBS_STORED_STRING, const char **: IBS_STORED_STRING, \
        GPtrArray **: IBS_STORED_POINTERS, GArray **: IBS_STORED_ELEMENTS, default: IBS_STORED_IN_PLACE)
/* clang-format on */

/* A list of these ends with a NULL key. */
struct ibs_column {
    const char *key;
    enum ibs_unit unit;
    unsigned offset;
    unsigned traits;
    enum ibs_storage storage;
    ibs_reader *read; /* optional: in place of what `storage` says */
    const struct ibs_column *members;
    /* Optional, for a QP's counter of trouble. With `heading`, the main table of the terminal and of the report shows
     * it wherever it is not 0; the highest `rank` goes first where room is short. With `title`, Wireshark's table shows
     * it, added to any others of that title. Under a display filter that is the number of packets with one of the
     * `marks`, of enum ibs_mark. Without marks, no filter applies to it. */
    const char *heading, *title;
    unsigned rank;
    uint32_t marks;
};

/* The columns of one kind of record, as they apply to one capture. */
struct ibs_schema {
    const struct ibs_column *columns;
    unsigned omitted, unknown; /* columns with these traits are left out, or have no value */
    unsigned time_digits;
    enum ibs_secrets secrets;
    const void *context; /* what the columns need beside the record; their declaration says so */
};

/* The members of a list of strings. */
extern const struct ibs_column ibs_text_entries[];
/* Reads a group through a pointer, which may be NULL. */
bool ibs_read_pointer(const void *member, struct ibs_cell *cell);

/* Ends of readers. They are false for NULL, for a negative number, and where no time has passed. */
bool ibs_cell_set_text(struct ibs_cell *cell, const char *text);
bool ibs_cell_set_signed(struct ibs_cell *cell, int64_t number);
bool ibs_cell_set_bit_rate(struct ibs_cell *cell, uint64_t bytes, int64_t duration_ns);

/* Define a reader by an expression of `it`, a const `type` *, and of `cell`. */
#define IBS_READER(name, type, known) \
    static bool name(const void *member, G_GNUC_UNUSED struct ibs_cell *cell) \
    { \
        const type *it = member; \
        return known; \
    }
#define IBS_NUMBER_READER(name, type, value) IBS_READER(name, type, (cell->number = (value), true))
#define IBS_TEXT_READER(name, type, text) IBS_READER(name, type, ibs_cell_set_text(cell, text))
#define IBS_WORDS_READER(name, append) IBS_READER(name, void, (append(cell->text, it), true))

/* Is told each value in turn. `key` is NULL for the entries of a list. What it is given holds during the call. */
struct ibs_visitor {
    void (*enter)(void *context, const char *key, bool is_list);
    void (*leave)(void *context, bool is_list);
    /* `cell` is NULL for an unknown value. From IBS_UNIT_TIME on, it has the text. */
    void (*value)(void *context, const char *key, enum ibs_unit unit, const struct ibs_cell *cell);
    void (*fields)(void *context, const struct ibs_item *header);
};

void ibs_visit_record(const struct ibs_schema *schema, const void *record, const struct ibs_visitor *visitor,
                      void *context);

enum {
    IBS_LEAF_DEPTH = 3,
    IBS_LEAF_NAME_SIZE = 48
};

/* A column that fits a table's cell, with the way to it. */
struct ibs_leaf {
    char name[IBS_LEAF_NAME_SIZE]; /* "messages.write.count" */
    enum ibs_unit unit;
    const struct ibs_column *path[IBS_LEAF_DEPTH];
    size_t depth;
};

static inline const struct ibs_column *ibs_leaf_column(const struct ibs_leaf *leaf)
{
    return leaf->path[leaf->depth - 1];
}

/* A new array of struct ibs_leaf. */
GArray *ibs_schema_leaves(const struct ibs_schema *schema);
bool ibs_leaf_read(const struct ibs_schema *schema, const struct ibs_leaf *leaf, const void *record,
                   struct ibs_cell *cell);
/* The cell's text, made first if it holds a time, a GUID or an address. */
const char *ibs_cell_text(const struct ibs_schema *schema, enum ibs_unit unit, struct ibs_cell *cell);

#endif
