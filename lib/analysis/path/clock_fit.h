/* One clock against another, from packets that both timed. A packet's lag, the second time less the first, is the
 * offset plus its delay where it ran up from the first to the second, and the offset less its delay where it ran down.
 * So the offset lies between the least lag upwards and the greatest downwards. */
#ifndef IBS_ANALYSIS_PATH_CLOCK_FIT_H
#define IBS_ANALYSIS_PATH_CLOCK_FIT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define IBS_GREATEST_DRIFT 5e-4 /* NTP slews no faster */

struct ibs_timing {
    int64_t time_ns; /* on the first clock */
    int64_t lag_ns;
    uint32_t lane;
    bool runs_down;
};

/* Drift wanders, so a long capture has several. */
struct ibs_clock_piece {
    int64_t from_ns, until_ns; /* where it holds */
    int64_t time_ns, offset_ns;
    double drift;
};

struct ibs_clock_fit {
    GArray *pieces;
    /* The most that an offset can be off; negative with one direction only, whose least delay is then taken as 0. */
    int64_t error_ns;
};

/* The timings, at least one, are in time order; some are moved or dropped. */
struct ibs_clock_fit ibs_clock_fit_of(struct ibs_timing *timings, size_t count, int64_t tick_ns);
const struct ibs_clock_piece *ibs_clock_piece_at(const struct ibs_clock_fit *fit, int64_t time_ns);

static inline int64_t ibs_piece_offset_ns(const struct ibs_clock_piece *piece, int64_t time_ns)
{
    return piece->offset_ns + (int64_t)(piece->drift * (double)(time_ns - piece->time_ns));
}

static inline int64_t ibs_fit_offset_ns(const struct ibs_clock_fit *fit, int64_t time_ns)
{
    return ibs_piece_offset_ns(ibs_clock_piece_at(fit, time_ns), time_ns);
}

/* The same for a time on the second clock. */
static inline int64_t ibs_fit_offset_at_second_ns(const struct ibs_clock_fit *fit, int64_t time_ns)
{
    int64_t rough_ns = g_array_index(fit->pieces, struct ibs_clock_piece, 0).offset_ns;
    return ibs_fit_offset_ns(fit, time_ns - ibs_fit_offset_ns(fit, time_ns - rough_ns));
}

#endif
