#include "lib/engine/topology_input.h"

#include <sys/stat.h>

#include "lib/analysis/fabric/files.h"
#include "lib/capture/name.h"
#include "lib/capture/text_input.h"
#include "lib/capture/wait.h"

static bool read_whole(struct ibs_stream *stream, uint8_t *text, size_t *size, struct ibs_error *error)
{
    for (*size = 0; *size <= IBS_MAX_FABRIC_FILE_BYTES;) {
        size_t more = IBS_MAX_FABRIC_FILE_BYTES + 1 - *size;
        enum ibs_read result = stream->read(stream, text + *size, &more, ibs_deadline_after(-1), error);
        if (result == IBS_READ_END || result == IBS_READ_FAILED)
            return result == IBS_READ_END;
        *size += result == IBS_READ_BYTES ? more : 0;
    }
    return ibs_fail(error, IBS_FAULT_UNUSABLE, "it is larger than %d MiB", IBS_MAX_FABRIC_FILE_MIB);
}

bool ibs_take_topology_input(struct ibs_analysis *analysis, struct ibs_source *source, const char *path,
                             struct ibs_error *error)
{
    struct stat file = {0};
    (void)fstat(ibs_source_text(source).fd, &file);
    struct ibs_stream *stream = ibs_source_into_text(source);
    g_autofree char *text = g_malloc(IBS_MAX_FABRIC_FILE_BYTES + 1);
    size_t size = 0;
    struct ibs_error cause;
    int64_t time_ns = CLAMP(file.st_mtime, 0, IBS_CLOCK_LATEST_NS / IBS_SECOND_NS) * IBS_SECOND_NS;
    bool taken = read_whole(stream, (uint8_t *)text, &size, &cause) &&
                 ibs_analysis_take_topology(analysis, text, size, time_ns, &cause);
    stream->close(stream);
    g_autofree char *name = ibs_shown_name(path);
    return taken || ibs_fail(error, IBS_FAULT_UNUSABLE, "%s: %s", name, cause.message);
}
