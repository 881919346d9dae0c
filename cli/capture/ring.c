/* Where a recording goes: one file, or a row of numbered files of which the oldest may be removed. */
#include "cli/capture/ring.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "cli/capture/numbering.h"

struct cli_ring {
    struct cli_ring_options options;
    bool uniform;
    uint64_t oldest, newest; /* 0 where there is one file */
    bool started, has_removed;

    struct ibs_writer *writer;
    int64_t first_ns; /* of the open file's first frame */
    uint64_t closed_bytes;
    struct ibs_error error;
};

static char *path_of(const struct cli_ring *ring, uint64_t number)
{
    return number ? cli_numbered_path(ring->options.path, number) : g_strdup(ring->options.path);
}

struct cli_ring *cli_ring_new(const struct cli_ring_options *options, bool uniform)
{
    struct cli_ring *ring = g_new0(struct cli_ring, 1);
    ring->options = *options;
    ring->uniform = uniform;
    if (options->file_bytes || options->file_ns)
        ring->oldest = ring->newest = cli_next_number(options->path);
    return ring;
}

void cli_ring_free(struct cli_ring *ring)
{
    cli_ring_finish(ring);
    g_free(ring);
}

static bool is_good(const struct cli_ring *ring)
{
    return ring->error.fault == IBS_FAULT_NONE;
}

static bool open_newest(struct cli_ring *ring)
{
    g_autofree char *path = path_of(ring, ring->newest);
    if (ring->options.overwrites || cli_move_aside(path, &ring->error))
        ring->writer = (ring->uniform ? ibs_writer_open_uniform : ibs_writer_open)(path, &ring->error);
    return is_good(ring);
}

bool cli_ring_start(struct cli_ring *ring)
{
    if (ring->started)
        return is_good(ring);
    ring->started = true;
    return open_newest(ring);
}

bool cli_ring_finish(struct cli_ring *ring)
{
    struct ibs_error later_error;
    ring->closed_bytes = cli_ring_bytes(ring);
    if (ring->writer)
        ibs_writer_close(g_steal_pointer(&ring->writer), is_good(ring) ? &ring->error : &later_error);
    return is_good(ring);
}

static bool remove_oldest(struct cli_ring *ring)
{
    g_autofree char *path = path_of(ring, ring->oldest++);
    ring->has_removed = true;
    return unlink(path) == 0 || errno == ENOENT ||
           ibs_fail(&ring->error, IBS_FAULT_UNUSABLE, "%s: the ring's oldest file cannot be removed: %s", path,
                    g_strerror(errno));
}

static bool rotate(struct cli_ring *ring)
{
    if (!cli_ring_finish(ring))
        return false;
    ring->newest++;
    bool too_many = ring->options.files && ring->newest - ring->oldest >= ring->options.files;
    return open_newest(ring) && (!too_many || remove_oldest(ring));
}

static bool is_full(const struct cli_ring *ring, int64_t now_ns)
{
    const struct cli_ring_options *options = &ring->options;
    return (options->file_bytes && ibs_writer_size(ring->writer) >= options->file_bytes) ||
           (options->file_ns && now_ns - ring->first_ns >= options->file_ns);
}

bool cli_ring_add(struct cli_ring *ring, const struct ibs_frame *frame)
{
    if (!cli_ring_start(ring) || (ibs_writer_size(ring->writer) && is_full(ring, frame->time_ns) && !rotate(ring)))
        return false;
    if (ibs_writer_size(ring->writer) == 0)
        ring->first_ns = frame->time_ns;
    return ibs_writer_add(ring->writer, frame, &ring->error);
}

bool cli_ring_flush(struct cli_ring *ring)
{
    return is_good(ring) && (!ring->writer || ibs_writer_flush(ring->writer, &ring->error));
}

const char *cli_ring_error(const struct cli_ring *ring)
{
    return ring->error.message;
}

void cli_ring_hold(struct cli_ring *ring)
{
    ring->options.files = 0;
}

uint64_t cli_ring_bytes(const struct cli_ring *ring)
{
    return ring->closed_bytes + (ring->writer ? ibs_writer_size(ring->writer) : 0);
}

void cli_ring_append_files(const struct cli_ring *ring, GString *text)
{
    g_autofree char *newest = path_of(ring, ring->newest);
    g_string_append(text, ring->has_removed ? ", of which the last are in " : " to ");
    if (ring->oldest != ring->newest) {
        g_autofree char *oldest = path_of(ring, ring->oldest);
        g_string_append_printf(text, "%" PRIu64 " files, %s to ", ring->newest - ring->oldest + 1, oldest);
    }
    g_string_append(text, strcmp(newest, "-") == 0 ? "standard output" : newest);
}
