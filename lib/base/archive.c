/* A number takes seven bits a byte, the lowest first. */
#include "lib/base/archive.h"

#include "lib/base/text.h"

enum {
    BITS = 7,
    GOES_ON = 1 << BITS
};

static uint64_t read_number(struct ibs_archive *archive, uint64_t most)
{
    uint64_t value = 0;
    for (unsigned shift = 0; !archive->failed && archive->next < archive->end && shift < 64; shift += BITS) {
        value |= (uint64_t)(*archive->next % GOES_ON) << shift;
        if (*archive->next++ < GOES_ON) {
            archive->failed = value > most;
            return archive->failed ? 0 : value;
        }
    }
    archive->failed = true;
    return 0;
}

uint64_t ibs_archive_number(struct ibs_archive *archive, uint64_t value, uint64_t most)
{
    if (ibs_archive_reads(archive))
        return read_number(archive, most);
    /* Only a wild time stamp can be out of range, and it must not cost the whole file. */
    uint64_t rest = MIN(value, most);
    for (; rest >= GOES_ON; rest >>= BITS)
        ibs_append_char(archive->written, (char)(rest % GOES_ON | GOES_ON));
    ibs_append_char(archive->written, (char)rest);
    return value;
}

uint32_t ibs_archive_count(struct ibs_archive *archive, uint32_t count)
{
    uint64_t most = ibs_archive_reads(archive) ? (uint64_t)(archive->end - archive->next) : UINT32_MAX;
    return (uint32_t)ibs_archive_number(archive, count, MIN(most, UINT32_MAX));
}

void ibs_archive_bytes(struct ibs_archive *archive, void *bytes, size_t size)
{
    if (!ibs_archive_reads(archive)) {
        ibs_append_len(archive->written, bytes, size);
    } else if (archive->failed || size > (size_t)(archive->end - archive->next)) {
        archive->failed = true;
        memset(bytes, 0, size);
    } else {
        memcpy(bytes, archive->next, size);
        archive->next += size;
    }
}

char *ibs_archive_text(struct ibs_archive *archive, const char *text)
{
    uint32_t size = ibs_archive_count(archive, text ? (uint32_t)strlen(text) + 1 : 0);
    char *copy = !size ? NULL : ibs_archive_reads(archive) ? g_malloc0(size) : g_strdup(text);
    if (copy)
        ibs_archive_bytes(archive, copy, size - 1);
    return copy;
}
