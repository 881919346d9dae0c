/* An alert as a line for people. */
#ifndef CLI_WATCH_ALERT_LINE_H
#define CLI_WATCH_ALERT_LINE_H

#include "lib/alert/alert.h"

/* Neither ends the line. The brief form has no time and no colour. */
void cli_append_alert_brief(GString *text, const struct ibs_alert *alert, const struct ibs_alert_format *format);
void cli_append_alert_line(GString *text, const struct ibs_alert *alert, const struct ibs_alert_format *format,
                           bool styled);

#endif
