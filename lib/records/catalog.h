/* Fields by the names that people type. */
#ifndef IBS_RECORDS_CATALOG_H
#define IBS_RECORDS_CATALOG_H

#include "lib/base/error.h"
#include "lib/records/walk.h"

enum ibs_view {
    IBS_VIEW_VALUE,
    IBS_VIEW_NAME, /* FIELD_name */
    IBS_VIEW_FLAGS /* FIELD_flags */
};

/* The place in the layout, as for ibs_item_at(), of the field that the first `length` bytes of `name` mean. */
bool ibs_catalog_place(const struct ibs_layout *layout, const char *name, size_t length, uint32_t *place,
                       enum ibs_view *view);

enum ibs_entry {
    IBS_NO_ENTRY,
    IBS_ENTRY_VALUE,
    IBS_ENTRY_PARENT /* a header, a group or a list */
};

/* What a dotted name, such as "bth.psn", "mad.method_name", "records.lid" or "frame", can be in any packet. */
enum ibs_entry ibs_catalog_entry(const char *name);
/* The known name most like this one, or NULL where none is near. */
const char *ibs_catalog_suggestion(const char *name);
/* Fails with a message that there is no such field, and which one may be meant. */
bool ibs_catalog_reject(const char *name, struct ibs_error *error);

/* How many letters must change, go, come or swap to make one word of the other, whatever their case. */
size_t ibs_spelling_distance(const char *a, const char *b);

#endif
