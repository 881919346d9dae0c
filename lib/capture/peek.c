#include "lib/capture/peek.h"

#include <sys/stat.h>

#include "lib/capture/log_stamp.h"
#include "lib/capture/text_input.h"
#include "lib/capture/wait.h"

enum {
    PEEK_SIZE = 4096
};

/* Takes the source over. */
static int64_t first_time_of_log(struct ibs_source *source)
{
    struct stat file = {0};
    (void)fstat(ibs_source_text(source).fd, &file);
    struct ibs_stream *text = ibs_source_into_text(source);
    uint8_t bytes[PEEK_SIZE];
    size_t size = sizeof bytes;
    struct ibs_error error;
    struct ibs_log_stamp stamp;
    struct ibs_log_calendar calendar = {0};
    int64_t time_ns = 0;
    if (text->read(text, bytes, &size, ibs_deadline_after(-1), &error) == IBS_READ_BYTES &&
        ibs_find_log_stamp((const char *)bytes, size, &stamp))
        time_ns = ibs_log_stamp_time_ns(&calendar, &stamp, file.st_mtime);
    ibs_log_calendar_clear(&calendar);
    text->close(text);
    return time_ns;
}

struct ibs_peek ibs_peek_at(const char *path)
{
    struct ibs_peek peek = {0};
    struct ibs_error error = {0};
    bool is_file = !g_str_equal(path, "-") && g_file_test(path, G_FILE_TEST_IS_REGULAR);
    struct ibs_source *source = is_file ? ibs_source_open_file(path, &error) : NULL;
    if (!source)
        return peek;
    struct ibs_block block;
    ibs_block_init(&block, PEEK_SIZE);
    enum ibs_fill fill = IBS_FILL_QUIET;
    bool found = false;
    while (!found && fill != IBS_FILL_END && fill != IBS_FILL_FAILED) {
        fill = ibs_source_fill(source, &block, -1, &error);
        for (size_t i = 0; i < block.frame_count && !found; i++) {
            found = block.frames[i].link_type != IBS_LINK_NO_PACKET;
            peek.first_ns = block.frames[i].time_ns;
        }
    }
    peek.is_capture = error.fault != IBS_FAULT_UNUSABLE;
    ibs_block_clear(&block);
    peek.is_log = ibs_source_text(source).kind == IBS_OPENSM_LOG;
    if (peek.is_log)
        peek.first_ns = first_time_of_log(source);
    else
        ibs_source_close(source);
    return peek;
}

struct timed_file {
    char *path;
    int64_t first_ns;
};

static int compare_times(const void *left, const void *right)
{
    const struct timed_file *a = left;
    const struct timed_file *b = right;
    return (a->first_ns > b->first_ns) - (a->first_ns < b->first_ns);
}

void ibs_sort_by_first_time(char **paths)
{
    guint count = g_strv_length(paths);
    if (count < 2 || count > IBS_MAX_FILES)
        return;
    g_autoptr(GArray) timed = g_array_new(FALSE, FALSE, sizeof(struct timed_file));
    for (guint i = 0; i < count; i++) {
        struct timed_file file = {paths[i], ibs_peek_at(paths[i]).first_ns};
        if (file.first_ns) {
            g_array_append_val(timed, file);
            paths[i] = NULL;
        }
    }
    g_array_sort(timed, compare_times); /* which is stable */
    for (guint i = 0, next = 0; i < count; i++)
        if (!paths[i])
            paths[i] = g_array_index(timed, struct timed_file, next++).path;
}
