/* A trap has one line as it is received, and most have another, with their details, as they are passed on. */
#include "lib/logs/opensm_log.h"

#include "lib/capture/log_stamp.h"
#include "lib/logs/line_splitter.h"
#include "lib/logs/opensm_line.h"

enum {
    USUAL_LEVELS = 0x83, /* error, info and syslog */
    MOST_WAITING = 256
};

#define DETAILS_WAIT_NS IBS_SECOND_NS

struct waiting_trap {
    int64_t time_ns;
    uint8_t notice[ibs_notice_size];
};

struct ibs_opensm_log {
    struct ibs_analysis *analysis;
    const struct ibs_opensm_log_options *options;
    struct ibs_opensm_parser *parser;
    struct ibs_line_splitter lines;
    struct ibs_log_calendar calendar;
    int64_t written_s, time_ns;
    GQueue waiting; /* struct waiting_trap */
    bool shows_traps_received;
    uint64_t unknown;
    struct ibs_error error;
};

static void tell_waiting(struct ibs_opensm_log *log, GList *link)
{
    g_autofree struct waiting_trap *trap = link->data;
    g_queue_delete_link(&log->waiting, link);
    ibs_analysis_hear_notice(log->analysis, trap->notice, trap->time_ns);
}

void ibs_opensm_log_let_time_pass(struct ibs_opensm_log *log, int64_t now_ns)
{
    for (const struct waiting_trap *trap;
         (trap = g_queue_peek_head(&log->waiting)) &&
         (log->waiting.length > MOST_WAITING || ABS(now_ns - trap->time_ns) >= DETAILS_WAIT_NS);)
        tell_waiting(log, log->waiting.head);
}

static void take_trap(struct ibs_opensm_log *log, const struct ibs_opensm_line *line)
{
    log->shows_traps_received = true;
    if (line->has_details) {
        ibs_analysis_hear_notice(log->analysis, line->notice, log->time_ns);
        return;
    }
    struct waiting_trap *trap = g_new(struct waiting_trap, 1);
    trap->time_ns = log->time_ns;
    memcpy(trap->notice, line->notice, sizeof trap->notice);
    g_queue_push_tail(&log->waiting, trap);
}

/* The details and the issuer's GID. */
static void complete(struct waiting_trap *trap, const struct ibs_opensm_line *line)
{
    size_t start = (size_t)(ibs_notice_details(line->notice) - line->notice);
    memcpy(trap->notice + start, line->notice + start, sizeof trap->notice - start);
}

static void take_key_details(struct ibs_opensm_log *log, const struct ibs_opensm_line *line)
{
    struct waiting_trap *trap = g_queue_peek_tail(&log->waiting);
    uint32_t number = trap ? ibs_notice_trap_number(trap->notice) : 0;
    if (number == IBS_TRAP_BAD_P_KEY || number == IBS_TRAP_BAD_Q_KEY)
        complete(trap, line);
}

static int differ(const void *waiting, const void *reported)
{
    const uint8_t *notice = ((const struct waiting_trap *)waiting)->notice;
    return ibs_notice_trap_number(notice) != ibs_notice_trap_number(reported) ||
           ibs_notice_issuer_lid(notice) != ibs_notice_issuer_lid(reported);
}

static void take_report(struct ibs_opensm_log *log, const struct ibs_opensm_line *line)
{
    GList *link = g_queue_find_custom(&log->waiting, line->notice, differ);
    if (link && line->has_details)
        complete(link->data, line);
    if (link)
        tell_waiting(log, link);
    else if (!log->shows_traps_received ||
             (ibs_notice_is_generic(line->notice) && ibs_notice_producer_type(line->notice) == IBS_PRODUCER_MANAGER))
        ibs_analysis_hear_notice(log->analysis, line->notice, log->time_ns);
}

static void take_entry(struct ibs_opensm_log *log, const char *text, bool whole)
{
    struct ibs_opensm_line line;
    ibs_parse_opensm_line(log->parser, text, whole, &line);
    line.hearsay.time_ns = log->time_ns;
    if (line.hearsay.kind != IBS_HEARD_NOTHING && !log->options->notices_only)
        ibs_analysis_hear(log->analysis, &line.hearsay, &log->error);
    if (line.kind == IBS_LINE_TRAP)
        take_trap(log, &line);
    else if (line.kind == IBS_LINE_KEY_DETAILS)
        take_key_details(log, &line);
    else if (line.kind == IBS_LINE_REPORT)
        take_report(log, &line);
    log->unknown += line.kind == IBS_LINE_UNKNOWN;
}

static void take_line(void *context, const char *text, bool whole)
{
    struct ibs_opensm_log *log = context;
    struct ibs_log_stamp stamp;
    bool has_stamp = ibs_find_log_stamp(text, strlen(text), &stamp);
    int64_t time_ns = has_stamp ? ibs_log_stamp_time_ns(&log->calendar, &stamp, log->written_s) : 0;
    if (!time_ns || log->error.fault) {
        bool continues_entry = !has_stamp && (!*text || *text == '\t' || *text == '*');
        log->unknown += !continues_entry && !log->error.fault;
        return;
    }
    /* An earlier run's clock ran on after the last line that it read. */
    bool is_new = ibs_analysis_is_new_in_log(log->analysis, time_ns);
    log->time_ns = is_new ? time_ns : ibs_analysis_time_ns(log->analysis);
    if (!is_new)
        return;
    ibs_opensm_log_let_time_pass(log, time_ns);
    if (!log->options->keeps_clock)
        ibs_analysis_tick(log->analysis, time_ns);
    ibs_analysis_count_log_line(log->analysis, time_ns);
    if (stamp.level & USUAL_LEVELS && *stamp.text)
        take_entry(log, stamp.text, whole);
}

struct ibs_opensm_log *ibs_opensm_log_new(struct ibs_analysis *analysis, const struct ibs_opensm_log_options *options)
{
    struct ibs_opensm_log *log = g_new0(struct ibs_opensm_log, 1);
    log->analysis = analysis;
    log->options = options;
    log->parser = ibs_opensm_parser_new();
    log->lines.take = take_line;
    log->lines.context = log;
    ibs_analysis_expect_log(analysis);
    return log;
}

void ibs_opensm_log_free(struct ibs_opensm_log *log)
{
    if (!log)
        return;
    g_queue_clear_full(&log->waiting, g_free);
    ibs_log_calendar_clear(&log->calendar);
    ibs_opensm_parser_free(log->parser);
    g_free(log);
}

bool ibs_opensm_log_feed(struct ibs_opensm_log *log, const uint8_t *bytes, size_t size, int64_t written_s,
                         struct ibs_error *error)
{
    log->written_s = written_s;
    ibs_split_lines(&log->lines, bytes, size);
    if (log->error.fault)
        *error = log->error;
    return !log->error.fault;
}

int64_t ibs_opensm_log_time_ns(const struct ibs_opensm_log *log)
{
    return log->time_ns;
}

uint64_t ibs_opensm_log_end_file(struct ibs_opensm_log *log)
{
    ibs_split_last_line(&log->lines);
    ibs_opensm_log_let_time_pass(log, 0);
    uint64_t skipped = log->unknown + log->lines.too_long;
    log->unknown = log->lines.too_long = 0;
    return skipped;
}
