#include "lib/analysis/path/clock_fit.h"

#include <math.h>

#include "lib/base/clock.h"

enum {
    FEWEST_IN_A_PIECE = 32, /* of each direction */
    FEWEST_FOR_DRIFT = 4,
    PARTS_CHECKED = 4,
    DRIFT_STEPS = 32
};

#define SHORTEST_PIECE_NS (10 * IBS_SECOND_NS)

/* One direction of one piece. Times and lags count from those of the piece's first timing. */
struct side {
    const struct ibs_timing *timings;
    size_t count;
    bool runs_down;
};

struct floor {
    size_t count;
    double least; /* of the lags, less the drift, and negated downwards */
    double time;  /* at which that was */
    double mean_time, mean_height, span;
};

/* Of the timings from `start` until `end`. */
static struct floor floor_between(const struct side *side, double drift, size_t start, size_t end)
{
    struct floor floor = {.least = INFINITY};
    double first = 0;
    for (const struct ibs_timing *timing = side->timings + start; timing < side->timings + end; timing++) {
        if (timing->runs_down != side->runs_down)
            continue;
        double time = (double)(timing->time_ns - side->timings->time_ns);
        double height = (double)timing->lag_ns - (double)side->timings->lag_ns - drift * time;
        height = side->runs_down ? -height : height;
        if (height < floor.least) {
            floor.least = height;
            floor.time = time;
        }
        first = floor.count++ ? first : time;
        floor.span = time - first;
        floor.mean_time += time;
        floor.mean_height += height;
    }
    floor.mean_time /= (double)MAX(floor.count, 1);
    floor.mean_height = floor.mean_height / (double)MAX(floor.count, 1) - floor.least;
    return floor;
}

static struct floor floor_of(const struct side *side, double drift)
{
    return floor_between(side, drift, 0, side->count);
}

/* How far the line lies below the lowest timings of each part, at worst. A queue that stands for long lifts that. */
static double misfit(const struct side *side, double drift, double least)
{
    double worst = 0;
    for (size_t part = 0; part < PARTS_CHECKED; part++) {
        struct floor floor =
            floor_between(side, drift, side->count * part / PARTS_CHECKED, side->count * (part + 1) / PARTS_CHECKED);
        worst = floor.count ? fmax(worst, floor.least - least) : worst;
    }
    return worst;
}

/* The slope of the line under all timings that is nearest to them on average: it rests on both sides of their mean. */
static double drift_of(const struct side *side, int64_t tick_ns, double *weight)
{
    double low = -IBS_GREATEST_DRIFT;
    double high = IBS_GREATEST_DRIFT;
    struct floor floor = {0};
    for (unsigned step = 0; step < DRIFT_STEPS; step++) {
        double drift = (low + high) / 2;
        floor = floor_of(side, drift);
        *((floor.time < floor.mean_time) != side->runs_down ? &low : &high) = drift;
    }
    /* A slope at the limit is a queue that fills, and no clock. */
    bool is_told = floor.count >= FEWEST_FOR_DRIFT && fabs(low) < 0.99 * IBS_GREATEST_DRIFT;
    double noise = (double)tick_ns + misfit(side, low, floor.least) + floor.mean_height / (double)MAX(floor.count, 1);
    *weight = is_told ? pow(floor.span / noise, 2) : 0;
    return low;
}

static struct ibs_clock_piece fit_piece(const struct ibs_timing *timings, size_t count, int64_t tick_ns,
                                        int64_t *error_ns)
{
    const struct side up = {timings, count, false};
    const struct side down = {timings, count, true};
    double up_weight;
    double down_weight;
    double up_drift = drift_of(&up, tick_ns, &up_weight);
    double down_drift = drift_of(&down, tick_ns, &down_weight);
    /* Where the timings say little, the last term holds the drift near 0. */
    double drift =
        (up_drift * up_weight + down_drift * down_weight) / (up_weight + down_weight + pow(IBS_GREATEST_DRIFT, -2));
    struct floor above = floor_of(&up, drift);
    struct floor below = floor_of(&down, drift);
    double offset = above.count ? above.least : -below.least;
    if (above.count && below.count) {
        offset = (above.least - below.least) / 2;
        double doubt = fmin(misfit(&up, drift, above.least), misfit(&down, drift, below.least));
        double error = fabs(above.least + below.least) / 2 + doubt + (double)tick_ns;
        *error_ns = MAX(*error_ns, (int64_t)fmin(error, 1e16));
    }
    offset = fmax(fmin(offset + (double)timings->lag_ns, 0x1p61), -0x1p61) - (double)timings->lag_ns;
    return (struct ibs_clock_piece){INT64_MIN, INT64_MAX, timings->time_ns, timings->lag_ns + (int64_t)offset, drift};
}

/* Whether a timing lies beyond one of the other direction, so that one of the two came out before it went in. */
static bool crosses(const struct ibs_timing *timing, const struct ibs_timing *other, int64_t tick_ns)
{
    double room = ((double)timing->lag_ns - (double)other->lag_ns) * (timing->runs_down ? -1 : 1);
    return room + 2 * (double)tick_ns + IBS_GREATEST_DRIFT * fabs((double)(timing->time_ns - other->time_ns)) < 0;
}

/* A late timestamp, or a packet taken for its own resend, would move the floor. It crosses the other direction, which
 * its neighbours of the same direction do not. */
static size_t drop_impossible(struct ibs_timing *timings, size_t count, int64_t tick_ns)
{
    g_autofree bool *is_dropped = g_new0(bool, count);
    for (int pass = 0; pass < 2; pass++) {
        const struct ibs_timing *latest[2] = {NULL, NULL};
        for (size_t step = 0; step < count; step++) {
            size_t i = pass ? count - 1 - step : step;
            const struct ibs_timing *same = latest[timings[i].runs_down];
            const struct ibs_timing *other = latest[!timings[i].runs_down];
            is_dropped[i] |= same && other && crosses(&timings[i], other, tick_ns) && !crosses(same, other, tick_ns);
            if (!is_dropped[i])
                latest[timings[i].runs_down] = &timings[i];
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!is_dropped[i])
            timings[kept++] = timings[i];
    return kept;
}

/* `left` counts the timings of each direction from here on. A piece leaves enough for the next. */
static size_t piece_size(const struct ibs_timing *timings, size_t count, size_t left[2])
{
    size_t wanted[2] = {left[0] ? FEWEST_IN_A_PIECE : 0, left[1] ? FEWEST_IN_A_PIECE : 0};
    size_t taken[2] = {0, 0};
    for (size_t i = 0; i < count; i++) {
        if (timings[i].time_ns - timings->time_ns >= SHORTEST_PIECE_NS &&
            timings[count - 1].time_ns - timings[i].time_ns >= SHORTEST_PIECE_NS && taken[0] >= wanted[0] &&
            taken[1] >= wanted[1] && left[0] >= wanted[0] && left[1] >= wanted[1])
            return i;
        taken[timings[i].runs_down]++;
        left[timings[i].runs_down]--;
    }
    return count;
}

struct ibs_clock_fit ibs_clock_fit_of(struct ibs_timing *timings, size_t count, int64_t tick_ns)
{
    struct ibs_clock_fit fit = {g_array_new(FALSE, FALSE, sizeof(struct ibs_clock_piece)), -1};
    count = drop_impossible(timings, count, tick_ns);
    size_t left[2] = {0, 0};
    for (size_t i = 0; i < count; i++)
        left[timings[i].runs_down]++;
    for (size_t start = 0, size; start < count; start += size) {
        size = piece_size(timings + start, count - start, left);
        struct ibs_clock_piece piece = fit_piece(timings + start, size, tick_ns, &fit.error_ns);
        piece.from_ns = start ? timings[start].time_ns : INT64_MIN;
        piece.until_ns = start + size < count ? timings[start + size].time_ns : INT64_MAX;
        g_array_append_val(fit.pieces, piece);
    }
    return fit;
}

const struct ibs_clock_piece *ibs_clock_piece_at(const struct ibs_clock_fit *fit, int64_t time_ns)
{
    const struct ibs_clock_piece *pieces = (const void *)fit->pieces->data;
    guint low = 0;
    for (guint high = fit->pieces->len - 1; low < high;) {
        guint middle = (low + high) / 2;
        if (time_ns < pieces[middle].until_ns)
            high = middle;
        else
            low = middle + 1;
    }
    return &pieces[low];
}
