#include "lib/capture/log_stamp.h"

#include <string.h>

#include "lib/base/clock.h"

enum {
    DAY_S = 24 * 3600,
    SLACK_S = 2 * DAY_S, /* the log may be of another zone */
    DISORDER_S = 60,
    LONGEST_LEAP_CYCLE = 8,
    DAYS_BEFORE_1970 = 719163, /* as g_date_get_julian() counts */
    LONGEST_THREAD_ID = 16
};

#define DATE_SHAPE "aaa _9 99:99:99 999999 ["
#define LEVEL_SHAPE "] 0xff -> "

static bool has_shape(const char *text, const char *shape)
{
    for (; *shape; shape++, text++) {
        bool fits = *shape == '9'   ? g_ascii_isdigit(*text)
                    : *shape == '_' ? g_ascii_isdigit(*text) || *text == ' '
                    : *shape == 'f' ? g_ascii_isxdigit(*text)
                                    : *shape == 'a' || *shape == *text;
        if (!fits)
            return false;
    }
    return true;
}

static int number_at(const char *digits, int count)
{
    int number = 0;
    for (int i = 0; i < count; i++)
        number = number * 10 + MAX(g_ascii_digit_value(digits[i]), 0);
    return number;
}

static bool read_date(const char *date, struct ibs_log_stamp *stamp)
{
    static const char *const months[] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                         "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
    if (!has_shape(date, DATE_SHAPE))
        return false;
    stamp->month = (int)G_N_ELEMENTS(months);
    while (stamp->month && memcmp(date, months[stamp->month - 1], 3) != 0)
        stamp->month--;
    stamp->day = number_at(date + 4, 2);
    stamp->second = (number_at(date + 7, 2) * 60 + number_at(date + 10, 2)) * 60 + number_at(date + 13, 2);
    stamp->microsecond = number_at(date + 16, 6);
    return stamp->month && stamp->second <= DAY_S;
}

bool ibs_find_log_stamp(const char *bytes, size_t size, struct ibs_log_stamp *stamp)
{
    const size_t date_size = strlen(DATE_SHAPE);
    const size_t level_size = strlen(LEVEL_SHAPE);
    for (size_t at = date_size; at + level_size <= size; at++) {
        if (bytes[at] != ']' || !has_shape(bytes + at, LEVEL_SHAPE))
            continue;
        size_t thread = at;
        while (thread > date_size && at - thread < LONGEST_THREAD_ID && g_ascii_isxdigit(bytes[thread - 1]))
            thread--;
        if (read_date(bytes + thread - date_size, stamp)) {
            stamp->level = (unsigned)(g_ascii_xdigit_value(bytes[at + 4]) * 16 + g_ascii_xdigit_value(bytes[at + 5]));
            stamp->text = bytes + at + level_size;
            return true;
        }
    }
    return false;
}

/* Seconds since 1970 as if the zone were UTC, or 0. */
static int64_t wall_clock_s(const struct ibs_log_stamp *stamp, int64_t latest_s)
{
    GDate date;
    g_date_clear(&date, 1);
    g_date_set_julian(&date, (guint32)(latest_s / DAY_S + DAYS_BEFORE_1970));
    GDateYear last = g_date_get_year(&date);
    for (GDateYear year = last; year >= last - LONGEST_LEAP_CYCLE; year--) {
        if (!g_date_valid_dmy((GDateDay)stamp->day, (GDateMonth)stamp->month, year))
            continue;
        g_date_set_dmy(&date, (GDateDay)stamp->day, (GDateMonth)stamp->month, year);
        int64_t time_s = ((int64_t)g_date_get_julian(&date) - DAYS_BEFORE_1970) * DAY_S + stamp->second;
        if (time_s <= latest_s)
            return time_s;
    }
    return 0;
}

static int64_t in_utc(GTimeZone *zone, GTimeType type, int64_t local_s)
{
    gint64 adjusted_s = local_s;
    int interval = g_time_zone_adjust_time(zone, type, &adjusted_s);
    return adjusted_s - g_time_zone_get_offset(zone, interval);
}

int64_t ibs_log_stamp_time_ns(struct ibs_log_calendar *calendar, const struct ibs_log_stamp *stamp, int64_t written_s)
{
    /* Some archives date every file 1970. */
    bool is_dated = written_s > INT64_C(3650) * DAY_S && written_s < IBS_CLOCK_LATEST_NS / IBS_SECOND_NS - SLACK_S;
    int64_t local_s = wall_clock_s(stamp, (is_dated ? written_s : g_get_real_time() / G_USEC_PER_SEC) + SLACK_S);
    if (!local_s)
        return 0;
    if (!calendar->zone)
        calendar->zone = g_time_zone_new_local();
    /* An hour comes twice when summer time ends. */
    int64_t time_s = in_utc(calendar->zone, G_TIME_TYPE_DAYLIGHT, local_s);
    if (time_s < calendar->previous_s - DISORDER_S)
        time_s = in_utc(calendar->zone, G_TIME_TYPE_STANDARD, local_s);
    calendar->previous_s = time_s;
    return time_s * IBS_SECOND_NS + stamp->microsecond * IBS_MICROSECOND_NS;
}

void ibs_log_calendar_clear(struct ibs_log_calendar *calendar)
{
    g_clear_pointer(&calendar->zone, g_time_zone_unref);
}
