#include "lib/engine/fabric_files.h"

#include <sys/stat.h>

#include "lib/analysis/fabric/preload.h"
#include "lib/capture/name.h"
#include "lib/capture/text_input.h"
#include "lib/capture/wait.h"

/* Takes the source over. NULL where it fails. */
static char *read_whole(struct ibs_source *source, size_t *size, struct ibs_error *error)
{
    struct ibs_stream *stream = ibs_source_into_text(source);
    g_autofree uint8_t *text = g_malloc(IBS_MAX_FABRIC_FILE_BYTES + 1);
    enum ibs_read result = IBS_READ_QUIET;
    for (*size = 0; *size <= IBS_MAX_FABRIC_FILE_BYTES && result != IBS_READ_END && result != IBS_READ_FAILED;) {
        size_t more = IBS_MAX_FABRIC_FILE_BYTES + 1 - *size;
        result = stream->read(stream, text + *size, &more, ibs_deadline_after(-1), error);
        *size += result == IBS_READ_BYTES ? more : 0;
    }
    stream->close(stream);
    if (result == IBS_READ_BYTES)
        ibs_fail(error, IBS_FAULT_UNUSABLE, "it is larger than %d MiB; is this the right file?",
                 IBS_MAX_FABRIC_FILE_MIB);
    return result == IBS_READ_END ? (char *)g_steal_pointer(&text) : NULL;
}

static bool name_the_file(const char *path, const struct ibs_error *cause, struct ibs_error *error)
{
    g_autofree char *name = ibs_shown_name(path);
    return ibs_fail(error, IBS_FAULT_UNUSABLE, "%s: %s", name, cause->message);
}

static bool load_file(const char *path, ibs_fabric_loader *load, struct ibs_fabric *fabric, struct ibs_error *error)
{
    struct ibs_source *source = ibs_source_open_file(path, error);
    if (!source)
        return false;
    struct ibs_error cause;
    if (ibs_source_find_text(source, error) == IBS_NO_TEXT) {
        bool is_cut_short = ibs_source_text(source).is_compressed && error->fault == IBS_FAULT_DAMAGED;
        ibs_source_close(source);
        ibs_fail(&cause, IBS_FAULT_UNUSABLE, "it is not plain text; if it is UTF-16, save it as UTF-8");
        return !is_cut_short && name_the_file(path, &cause, error);
    }
    size_t size = 0;
    g_autofree char *text = read_whole(source, &size, &cause);
    return (text && load(fabric, text, size, &cause)) || name_the_file(path, &cause, error);
}

bool ibs_load_fabric_files(struct ibs_fabric *fabric, const char *topology, const char *node_name_map,
                           struct ibs_error *error)
{
    struct ibs_error cause = {0};
    if (node_name_map && !load_file(node_name_map, ibs_fabric_load_names, fabric, &cause))
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "node-name-map %s", cause.message);
    return !topology || load_file(topology, ibs_fabric_load_topology, fabric, &cause) ||
           ibs_fail(error, IBS_FAULT_UNUSABLE, "topology %s", cause.message);
}

bool ibs_take_topology_input(struct ibs_analysis *analysis, struct ibs_source *source, const char *path,
                             struct ibs_error *error)
{
    struct stat file = {0};
    (void)fstat(ibs_source_text(source).fd, &file);
    int64_t time_ns = CLAMP(file.st_mtime, 0, IBS_CLOCK_LATEST_NS / IBS_SECOND_NS) * IBS_SECOND_NS;
    size_t size = 0;
    struct ibs_error cause;
    g_autofree char *text = read_whole(source, &size, &cause);
    return (text && ibs_analysis_take_topology(analysis, text, size, time_ns, &cause)) ||
           name_the_file(path, &cause, error);
}
