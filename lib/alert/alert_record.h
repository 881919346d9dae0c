/* An alert as a record: what its JSON, and the public library, show of it. */
#ifndef IBS_ALERT_ALERT_RECORD_H
#define IBS_ALERT_ALERT_RECORD_H

#include "lib/alert/alert.h"
#include "lib/records/column.h"

/* What the columns read beside the alert. */
struct ibs_alert_context {
    const struct ibs_alert_format *format;
    struct ibs_notice_copy notice;
};

/* The schema of this one alert. It fills `context`, which must outlive all that is read through the schema. */
struct ibs_schema ibs_alert_schema(const struct ibs_alert *alert, const struct ibs_alert_format *format,
                                   struct ibs_alert_context *context);
/* It does not end the line. */
void ibs_append_alert_json(GString *text, const struct ibs_alert *alert, const struct ibs_alert_format *format);

#endif
