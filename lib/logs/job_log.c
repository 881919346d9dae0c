#include "lib/logs/job_log.h"

#include "lib/base/lines.h"
#include "lib/logs/job_patterns.h"
#include "lib/logs/line_splitter.h"

#define FIELD_ROW(name) {#name, offsetof(struct ibs_job_line, name)},
static const struct field {
    const char *name;
    size_t offset;
} fields[] = {IBS_JOB_FIELDS(FIELD_ROW)};

enum {
    FIELD_COUNT = G_N_ELEMENTS(fields),
    FIELD_SIZE = 65,
    HASH_BITS = 12
};

struct expression {
    GRegex *regex;
    int groups[FIELD_COUNT]; /* each field's, or -1 */
};

struct ibs_job_log {
    struct ibs_job *job;
    const char *file;
    struct ibs_line_splitter splitter;
    struct expression prefix;
    GArray *expressions;                       /* of each pattern */
    uint32_t patterns_by_hash[1 << HASH_BITS]; /* a bit for each, by the start of its needle */
    GRegex *time;
    GTimeZone *zone;
    GString *plain;
    char texts[FIELD_COUNT][FIELD_SIZE];
};

static struct expression compile(const char *source)
{
    struct expression expression = {.regex = g_regex_new(source, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL)};
    for (size_t i = 0; i < FIELD_COUNT; i++)
        expression.groups[i] = g_regex_get_string_number(expression.regex, fields[i].name);
    return expression;
}

static void fill(struct ibs_job_log *log, const struct expression *expression, const GMatchInfo *match,
                 struct ibs_job_line *line)
{
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        int start = -1;
        int end = -1;
        if (expression->groups[i] < 0 || expression->groups[i] >= g_match_info_get_match_count(match) ||
            !g_match_info_fetch_pos(match, expression->groups[i], &start, &end) || start < 0)
            continue;
        size_t size = MIN((size_t)(end - start), FIELD_SIZE - 1);
        char *text = memcpy(log->texts[i], g_match_info_get_string(match) + start, size);
        text[size] = '\0';
        memcpy((char *)line + fields[i].offset, &text, sizeof text);
    }
}

/* A date without a zone is local. */
static int64_t time_in(const struct ibs_job_log *log, const char *text, size_t size)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (size < sizeof "[123456789.123456]" || !g_regex_match_full(log->time, text, (gssize)size, 0, 0, &match, NULL))
        return 0;
    g_autofree char *stamp = g_match_info_fetch(match, 0);
    char *fraction = NULL;
    g_autoptr(GDateTime) date = *stamp == '[' ? g_date_time_new_from_unix_utc(g_ascii_strtoll(stamp + 1, &fraction, 10))
                                              : g_date_time_new_from_iso8601(stamp, log->zone);
    int64_t seconds = date ? g_date_time_to_unix(date) : 0;
    if (seconds <= 0 || seconds >= IBS_CLOCK_LATEST_NS / IBS_SECOND_NS)
        return 0;
    int64_t microseconds = fraction ? g_ascii_strtoll(fraction + 1, NULL, 10) : g_date_time_get_microsecond(date);
    return seconds * IBS_SECOND_NS + microseconds * IBS_MICROSECOND_NS;
}

/* One message, from `start` to `end`, after a prefix that has given the `sender`. */
struct message {
    struct ibs_job_line sender;
    int lead, start, end;
};

static void take_message(struct ibs_job_log *log, const char *text, unsigned patterns, const struct message *message)
{
    for (guint i = 0; patterns >> i; i++) {
        if (!(patterns >> i & 1))
            continue;
        const struct expression *expression = &g_array_index(log->expressions, struct expression, i);
        g_autoptr(GMatchInfo) match = NULL;
        bool found = g_regex_match_full(expression->regex, text + message->start, message->end - message->start, 0, 0,
                                        &match, NULL);
        for (; found; found = ibs_job_patterns[i].repeats && g_match_info_next(match, NULL)) {
            struct ibs_job_line line = message->sender;
            line.kind = ibs_job_patterns[i].kind;
            fill(log, expression, match, &line);
            if (line.kind == IBS_JOB_ERROR || line.kind == IBS_JOB_EVENT)
                line.time_ns = time_in(log, text + message->lead, (size_t)(message->start - message->lead));
            ibs_job_take_line(log->job, &line, log->file, log->splitter.lines + 1);
        }
    }
}

/* Of four bytes. */
static uint32_t hash_at(const char *text)
{
    uint32_t word;
    memcpy(&word, text, sizeof word);
    return word * UINT32_C(0x9E3779B1) >> (32 - HASH_BITS);
}

/* A bit for each pattern whose needle the text holds. Most lines hold none, and one pass shows that. */
static uint32_t patterns_for(const struct ibs_job_log *log, const char *text)
{
    uint32_t patterns = 0;
    for (size_t i = 0, size = strlen(text); i + sizeof(uint32_t) <= size; i++)
        patterns |= log->patterns_by_hash[hash_at(text + i)];
    for (unsigned i = 0; patterns >> i; i++)
        if (patterns >> i & 1 && !strstr(text, ibs_job_patterns[i].needle))
            patterns &= ~(1U << i);
    return patterns;
}

static void take_line(void *context, const char *text, G_GNUC_UNUSED bool whole)
{
    struct ibs_job_log *log = context;
    if (strpbrk(text, IBS_PASTED_BYTES)) {
        ibs_clean_pasted_line(g_string_assign(log->plain, text));
        text = log->plain->str;
    }
    uint32_t patterns = patterns_for(log, text);
    if (!patterns)
        return;

    /* Ranks that write at once can leave several messages in one line. What lies before the first has no sender. */
    struct message message = {0};
    g_autoptr(GMatchInfo) prefix = NULL;
    for (bool more = g_regex_match(log->prefix.regex, text, 0, &prefix); more;
         more = strstr(text + message.start, "] ") && g_match_info_next(prefix, NULL)) {
        int next_start = 0;
        g_match_info_fetch_pos(prefix, 0, &message.end, &next_start);
        if (message.start || message.end > (int)sizeof "NET/IB : Got completion with error")
            take_message(log, text, patterns, &message);
        message = (struct message){.lead = message.start, .start = next_start};
        fill(log, &log->prefix, prefix, &message.sender);
    }
    message.end = (int)strlen(text);
    take_message(log, text, patterns, &message);
}

static void clear_expression(void *expression)
{
    g_regex_unref(((struct expression *)expression)->regex);
}

struct ibs_job_log *ibs_job_log_new(void)
{
    struct ibs_job_log *log = g_new0(struct ibs_job_log, 1);
    log->splitter = (struct ibs_line_splitter){take_line, .context = log, .nul_ends_line = true};
    log->prefix = compile(ibs_job_prefix);
    log->time = compile(ibs_job_time).regex;
    log->zone = g_time_zone_new_local();
    log->plain = g_string_new(NULL);
    log->expressions = g_array_new(FALSE, FALSE, sizeof(struct expression));
    g_array_set_clear_func(log->expressions, clear_expression);
    for (const struct ibs_job_pattern *pattern = ibs_job_patterns; pattern->needle; pattern++) {
        struct expression expression = compile(pattern->expression);
        log->patterns_by_hash[hash_at(pattern->needle)] |= 1U << log->expressions->len;
        g_array_append_val(log->expressions, expression);
    }
    return log;
}

void ibs_job_log_free(struct ibs_job_log *log)
{
    clear_expression(&log->prefix);
    g_array_unref(log->expressions);
    g_regex_unref(log->time);
    g_time_zone_unref(log->zone);
    g_string_free(log->plain, TRUE);
    g_free(log);
}

void ibs_job_log_begin_file(struct ibs_job_log *log, struct ibs_job *job, const char *file)
{
    log->job = job;
    log->file = file;
}

void ibs_job_log_feed(struct ibs_job_log *log, const uint8_t *bytes, size_t size)
{
    ibs_split_lines(&log->splitter, bytes, size);
}

uint64_t ibs_job_log_end_file(struct ibs_job_log *log)
{
    ibs_split_last_line(&log->splitter);
    uint64_t too_long = log->splitter.too_long;
    log->splitter.too_long = log->splitter.lines = 0;
    return too_long;
}
