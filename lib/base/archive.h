/* Values as bytes, for a later run. The same calls write them and read them back, so the two cannot differ. */
#ifndef IBS_BASE_ARCHIVE_H
#define IBS_BASE_ARCHIVE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct ibs_archive {
    GString *written; /* NULL where it is read */
    const uint8_t *next, *end;
    bool failed; /* what is read after that is 0, or empty */
};

static inline bool ibs_archive_reads(const struct ibs_archive *archive)
{
    return !archive->written;
}

/* Each writes `value` and returns it, or returns what it reads. A number above `most` is a failure. */
uint64_t ibs_archive_number(struct ibs_archive *archive, uint64_t value, uint64_t most);
/* The same for a count of things that take a byte or more each. */
uint32_t ibs_archive_count(struct ibs_archive *archive, uint32_t count);
void ibs_archive_bytes(struct ibs_archive *archive, void *bytes, size_t size);
/* Returns a new string in either case, or NULL for NULL. */
char *ibs_archive_text(struct ibs_archive *archive, const char *text);

#define IBS_KEEP(archive, place, most) \
    ((place) = (__typeof__(place))ibs_archive_number(archive, (uint64_t)(place), most))
#define IBS_KEEP_FLAG(archive, place) ((place) = ibs_archive_number(archive, place, 1) != 0)
/* On a clock that never runs back, and so small enough to add to. */
#define IBS_KEEP_TIME(archive, place) IBS_KEEP(archive, place, INT64_MAX / 4 * 3)

#endif
