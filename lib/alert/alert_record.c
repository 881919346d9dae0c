/* The columns of an alert. */
#include "lib/alert/alert_record.h"

#include "lib/records/record_json.h"
#include "lib/records/results.h"

static bool read_id(const void *alert, struct ibs_cell *cell)
{
    char id[IBS_ALERT_ID_SIZE];
    ibs_alert_id(alert, id);
    return ibs_cell_set_text(cell, id);
}

static bool read_explanation(const void *number, struct ibs_cell *cell)
{
    if (*(const uint64_t *)number)
        g_string_append_printf(cell->text, "%016" G_GINT64_MODIFIER "x", *(const uint64_t *)number);
    return cell->text->len > 0;
}

static bool read_label(G_GNUC_UNUSED const void *alert, struct ibs_cell *cell)
{
    const struct ibs_alert_format *format = ((const struct ibs_alert_context *)cell->context)->format;
    cell->key = format->label_names ? format->label_names[cell->index] : NULL;
    cell->pointer = cell->key ? format->label_values[cell->index] : NULL;
    return cell->key != NULL;
}

static bool read_notice(G_GNUC_UNUSED const void *alert, struct ibs_cell *cell)
{
    const struct ibs_header *notice = &((const struct ibs_alert_context *)cell->context)->notice.header;
    cell->pointer = notice;
    return notice->size > 0;
}

IBS_TEXT_READER(read_severity, struct ibs_alert, ibs_severity_key(it->severity))
IBS_TEXT_READER(read_state, struct ibs_alert, it->state == IBS_ALERT_RESOLVED ? "resolved" : "firing")
IBS_READER(read_trap, struct ibs_header,
           (cell->number = ibs_notice_trap_number(it->bytes), ibs_notice_is_generic(it->bytes)))
IBS_NUMBER_READER(read_issuer, struct ibs_header, ibs_notice_issuer_lid(it->bytes))
IBS_READER(read_fields, struct ibs_header, (cell->header = *it, true))

/* clang-format off */
static const struct ibs_column notice_columns[] = {
    {"trap_number", IBS_UNIT_IDENTIFIER, .read = read_trap},
    {"issuer_lid",  IBS_UNIT_IDENTIFIER, .read = read_issuer},
    {"notice",      IBS_UNIT_HEADER,     .read = read_fields},
    {0},
};

#define AT(member) IBS_MEMBER(struct ibs_alert, member)
static const struct ibs_column alert_columns[] = {
    {"time",       IBS_UNIT_TIME,  AT(time_ns)},
    {"rule",       IBS_UNIT_TEXT,  AT(rule)},
    {"severity",   IBS_UNIT_TEXT,  .read = read_severity},
    {"state",      IBS_UNIT_TEXT,  .read = read_state},
    {"message",    IBS_UNIT_TEXT,  AT(message)},
    {"frame",      IBS_UNIT_FRAME, AT(frame)},
    {"count",      IBS_UNIT_COUNT, AT(count)},
    {"first_time", IBS_UNIT_TIME,  AT(first_time_ns)},
    {"last_time",  IBS_UNIT_TIME,  AT(last_time_ns)},
    {"source",     IBS_UNIT_TEXT,  AT(source)},
    {"where",      IBS_UNIT_TEXT,  AT(where)},
    {"id",         IBS_UNIT_TEXT,  .read = read_id},
    {"kind",       IBS_UNIT_TEXT,  AT(kind), .traits = IBS_COLUMN_OPTIONAL},
    {"explained_by", IBS_UNIT_TEXT, AT(explained_by), read_explanation, .traits = IBS_COLUMN_OPTIONAL},
    {"",           IBS_UNIT_GROUP, AT(scene), ibs_read_pointer, ibs_scene_columns},
    {"labels",     IBS_UNIT_MAP,   .read = read_label, ibs_text_entries, .traits = IBS_COLUMN_OPTIONAL},
    {"",           IBS_UNIT_GROUP, .read = read_notice, notice_columns},
    {0},
};
/* clang-format on */

struct ibs_schema ibs_alert_schema(const struct ibs_alert *alert, const struct ibs_alert_format *format,
                                   struct ibs_alert_context *context)
{
    context->format = format;
    ibs_alert_notice(alert, &context->notice);
    return (struct ibs_schema){.columns = alert_columns,
                               .time_digits = alert->time_digits,
                               .secrets = format->show_keys ? IBS_SHOW_SECRETS : IBS_REDACT_SECRETS,
                               .context = context};
}

void ibs_append_alert_json(GString *text, const struct ibs_alert *alert, const struct ibs_alert_format *format)
{
    struct ibs_alert_context context;
    struct ibs_schema schema = ibs_alert_schema(alert, format, &context);
    ibs_json_record(&(struct ibs_json){.text = text, .files = format->files}, NULL, &schema, alert);
}
