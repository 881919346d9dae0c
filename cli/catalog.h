/* Fields by the names that people type. */
#ifndef CLI_CATALOG_H
#define CLI_CATALOG_H

#include "dissectors/field.h"
#include "lib/error.h"

/* The name of an SA table's array, in JSON, Lua and columns. */
#define CLI_RECORDS "records"

enum cli_view {
    CLI_VIEW_VALUE,
    CLI_VIEW_NAME, /* FIELD_name */
    CLI_VIEW_FLAGS /* FIELD_flags */
};

/* The field that the first `length` bytes of `name` mean in this layout, or NULL. */
const struct ibs_field *cli_catalog_field(const struct ibs_layout *layout, const char *name, size_t length,
                                          enum cli_view *view);

enum cli_entry {
    CLI_NO_ENTRY,
    CLI_ENTRY_VALUE,
    CLI_ENTRY_PARENT /* a header, a group or a list */
};

/* What a dotted name, such as "bth.psn", "mad.method_name", "records.lid" or "frame", can be in any packet. */
enum cli_entry cli_catalog_entry(const char *name);
/* The known name most like this one, or NULL where none is near. */
const char *cli_catalog_suggestion(const char *name);
/* Fails with a message that there is no such field, and which one may be meant. */
bool cli_catalog_reject(const char *name, struct ibs_error *error);

/* How many letters must change, go, come or swap to make one word of the other, whatever their case. */
size_t cli_spelling_distance(const char *a, const char *b);

#endif
