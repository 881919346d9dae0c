/* Fills a record from the statistics or from a finding. */
#include "lib/api/filling.h"
#include "lib/base/text.h"

static void begin_group(void *record, const char *key)
{
    ibs_record_enter(record, key);
}

static void end_group(void *record)
{
    ibs_record_leave(record);
}

static void add_number(void *record, const char *key, uint64_t value)
{
    ibs_record_add_number(record, key, value);
}

static void add_text(void *record, const char *key, const char *value)
{
    ibs_record_add_text(record, key, "", value);
}

static void add_frame(void *record, const char *key, ibs_frame_id frame)
{
    ibs_record_add_frame(record, key, frame);
}

static void skip(G_GNUC_UNUSED void *record, G_GNUC_UNUSED const char *key)
{
}

struct ibs_statistics_visitor ibs_record_visitor(struct ibs_record *record)
{
    ibs_record_reset(record);
    return (struct ibs_statistics_visitor){.begin_group = begin_group,
                                           .end_group = end_group,
                                           .number = add_number,
                                           .text = add_text,
                                           .frame = add_frame,
                                           .unknown = skip,
                                           .context = record};
}

void ibs_record_set_finding(struct ibs_record *record, const struct ibs_finding *finding)
{
    ibs_record_reset(record);
    add_text(record, "kind", ibs_finding_types[finding->kind].key);
    add_text(record, "severity", ibs_severity_key(finding->severity));
    add_frame(record, "frame", finding->frame);
    add_number(record, "count", finding->count);
    add_text(record, "title", ibs_finding_types[finding->kind].title);
    add_text(record, "message", finding->message);
    if (finding->advice)
        add_text(record, "advice", finding->advice);
    add_number(record, "subject_count", finding->subject_count);
    for (guint i = 0; finding->subjects && i < finding->subjects->len; i++) {
        ibs_append_decimal(g_string_truncate(record->scratch, 0), i);
        ibs_record_add_text(record, "subjects.", record->scratch->str, finding->subjects->pdata[i]);
    }
}
