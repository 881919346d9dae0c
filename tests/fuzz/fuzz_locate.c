/* Fuzzes the join of several points. The bits of a frame's interface are the points that do not show it.
 */
#include "lib/analysis/digest/digest.h"
#include "lib/analysis/path/paths.h"
#include "tests/fuzz/input.h"

enum {
    POINTS = 3,
    MOST_FRAMES = 256
};

struct seen {
    struct ibs_frame frames[MOST_FRAMES];
    struct ibs_digest digests[MOST_FRAMES];
    struct ibs_mad_view mads[MOST_FRAMES];
    size_t count;
};

static void survey(struct ibs_paths *paths, uint32_t point, struct seen *seen)
{
    struct ibs_error error = {0};
    ibs_digest_frames(ibs_paths_digester(paths), seen->frames, seen->count, seen->digests, seen->mads);
    ibs_survey_begin(paths, point, false);
    const struct ibs_digested digested = {seen->digests, seen->mads, seen->count};
    g_assert_true(ibs_survey_feed(paths, ibs_frame_id_of(point, 1), seen->frames, &digested, &error));
    ibs_survey_end(paths, 0);
}

static void join(struct ibs_paths *paths, const struct seen *seen)
{
    for (size_t next[POINTS] = {0};;) {
        uint32_t first = POINTS;
        int64_t first_ns = INT64_MAX;
        for (uint32_t point = 0; point < POINTS; point++) {
            if (next[point] == seen[point].count)
                continue;
            int64_t time_ns = seen[point].frames[next[point]].time_ns;
            time_ns = MAX(time_ns - ibs_paths_shift_ns(paths, point, time_ns), 0);
            first = time_ns < first_ns ? point : first;
            first_ns = MIN(first_ns, time_ns);
        }
        if (first == POINTS)
            return;
        const struct ibs_digest *digest = &seen[first].digests[next[first]++];
        struct ibs_path_flow *flows[1 + IBS_FLOWS_AHEAD];
        ibs_paths_find_flows(paths, digest, 1, flows);
        if (flows[0])
            ibs_join_feed(paths, first, ibs_frame_id_of(first, next[first]), digest, flows, first_ns);
    }
}

static void check(const struct ibs_located *located)
{
    for (guint i = 0; i < located->hops->len; i++) {
        const struct ibs_hop *hop = located->hops->pdata[i];
        g_assert_cmpuint(hop->lost + hop->uncertain + ibs_histogram_count(&hop->delay_ns), <=, hop->packets);
        g_assert_cmpuint(hop->lost + hop->uncertain, <=, hop->from->packets);
        g_assert_cmpuint(hop->lost_frames->len, ==, MIN(hop->lost, IBS_LOST_FRAMES));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct seen seen[POINTS];
    g_autoptr(GPtrArray) copies = g_ptr_array_new_with_free_func(g_free);
    struct ibs_paths *paths = ibs_paths_new(0);
    for (uint32_t point = 0; point < POINTS; point++) {
        ibs_paths_add_point(paths, (char[]){(char)('a' + point), 0}, 1);
        seen[point].count = 0;
    }
    for (struct fuzz_frames frames = {.rest = data, .size = size}; fuzz_next_frame(&frames);) {
        g_ptr_array_add(copies, g_steal_pointer(&frames.copy));
        for (uint32_t point = 0; point < POINTS && copies->len <= MOST_FRAMES; point++) {
            if (frames.packet.frame.interface >> point & 1)
                continue;
            struct ibs_frame *frame = &seen[point].frames[seen[point].count++];
            *frame = frames.packet.frame;
            frame->interface = 0;
            frame->time_ns += point * 60 * IBS_SECOND_NS;
        }
    }
    for (uint32_t point = 0; point < POINTS; point++)
        survey(paths, point, &seen[point]);
    if (ibs_join_begin(paths)) {
        join(paths, seen);
        check(ibs_join_end(paths));
    }
    ibs_paths_free(paths);
    return 0;
}
