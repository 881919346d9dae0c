/* Parses absolute and relative times to the nanosecond. */
#include "cli/input/moment.h"

#include <math.h>
#include <string.h>

#include "lib/base/clock.h"
#include "lib/base/text.h"

#define DAY_NS (86400 * IBS_SECOND_NS)

static char *group_or(const GMatchInfo *match, int group, const char *otherwise)
{
    g_autofree char *text = g_match_info_fetch(match, group);
    return g_strdup(text && *text ? text : otherwise);
}

/* GLib keeps only microseconds, and needs the seconds, so the text is taken apart first. */
static bool parse_clock(const char *text, struct cli_moment *moment)
{
    g_autoptr(GRegex) form = g_regex_new("^(?:(\\d{4}-\\d\\d-\\d\\d)(?:[T ]|$))?"
                                         "(?:(\\d\\d:\\d\\d)(?:(:\\d\\d)(\\.\\d+)?)? ?(Z|[+-]\\d\\d(?::?\\d\\d)?)?)?$",
                                         G_REGEX_RAW, 0, NULL);
    g_autofree char *upper = g_ascii_strup(text, -1);
    g_autoptr(GMatchInfo) match = NULL;
    if (!*text || !g_regex_match(form, upper, 0, &match))
        return false;
    g_autofree char *date = group_or(match, 1, "1970-01-01");
    g_autofree char *minute = group_or(match, 2, "00:00");
    g_autofree char *second = group_or(match, 3, ":00");
    g_autofree char *fraction = group_or(match, 4, "0");
    g_autofree char *zone = group_or(match, 5, "Z");
    g_autofree char *whole = g_strconcat(date, "T", minute, second, zone, NULL);
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(whole, NULL);
    if (!time)
        return false;
    const int64_t last_second = INT64_MAX / IBS_SECOND_NS - 1;
    int64_t seconds = CLAMP(g_date_time_to_unix(time), -last_second, last_second);
    moment->kind = g_str_has_prefix(text, date) ? CLI_MOMENT_ABSOLUTE : CLI_MOMENT_TIME_OF_DAY;
    moment->ns = seconds * IBS_SECOND_NS + llround(g_ascii_strtod(fraction, NULL) * (double)IBS_SECOND_NS);
    return true;
}

bool cli_moment_parse(const char *text, struct cli_moment *moment)
{
    moment->kind = CLI_MOMENT_AFTER_START;
    return ibs_parse_duration(text + (*text == '+'), &moment->ns) || parse_clock(text, moment);
}

int64_t cli_moment_resolve(const struct cli_moment *moment, int64_t start_ns)
{
    int64_t offset = moment->ns;
    if (moment->kind == CLI_MOMENT_ABSOLUTE)
        return offset;
    if (moment->kind == CLI_MOMENT_TIME_OF_DAY)
        offset = (offset - start_ns % DAY_NS + 2 * DAY_NS + DAY_NS / 2) % DAY_NS - DAY_NS / 2;
    return offset > INT64_MAX - start_ns ? INT64_MAX : start_ns + offset;
}
