/* The time, the heading, the message, and what else is known in brackets. */
#include "cli/watch/alert_line.h"

#include "cli/render/output.h"
#include "cli/render/prose.h"

static const char *heading_of(const struct ibs_alert *alert)
{
    return alert->state == IBS_ALERT_RESOLVED ? "resolved" : ibs_severity_key(alert->severity);
}

static void append_body(GString *text, const struct ibs_alert *alert, const struct ibs_alert_format *format)
{
    g_string_append_printf(text, " %s: %s", alert->rule, alert->message);
    const char *separator = " [";
    if (alert->count > 1) {
        g_string_append_printf(text, "%scount %" G_GUINT64_FORMAT, separator, alert->count);
        separator = ", ";
    }
    if (alert->frame) {
        ibs_append(text, separator);
        cli_append_frame(text, alert->frame, format->files);
        separator = ", ";
    }
    for (size_t i = 0; format->label_names[i]; i++) {
        g_string_append_printf(text, "%s%s=%s", separator, format->label_names[i], format->label_values[i]);
        separator = ", ";
    }
    if (*separator == ',')
        ibs_append_char(text, ']');
}

void cli_append_alert_brief(GString *text, const struct ibs_alert *alert, const struct ibs_alert_format *format)
{
    ibs_append(text, heading_of(alert));
    append_body(text, alert, format);
}

void cli_append_alert_line(GString *text, const struct ibs_alert *alert, const struct ibs_alert_format *format,
                           bool styled)
{
    ibs_append_time(text, alert->time_ns, alert->time_digits);
    ibs_append_char(text, ' ');
    if (styled)
        cli_append_styled(text, alert->state == IBS_ALERT_RESOLVED ? CLI_GREEN : cli_severity_style(alert->severity),
                          heading_of(alert));
    else
        ibs_append(text, heading_of(alert));
    append_body(text, alert, format);
}
