#include "lib/events/finding.h"

#include <stdarg.h>

#define TYPE(KIND, key, SEVERITY, title, advice) {#key, title, IBS_##SEVERITY, advice},
const struct ibs_finding_type ibs_finding_types[IBS_FINDING_KINDS] = {IBS_FINDING_TABLE(TYPE)};

static const char *const severity_keys[] = {
    [IBS_INFO] = "info", [IBS_WARNING] = "warning", [IBS_ERROR] = "error", [IBS_CRITICAL] = "critical"};

const char *ibs_severity_key(enum ibs_severity severity)
{
    return severity_keys[severity];
}

bool ibs_severity_parse(const char *text, enum ibs_severity *severity)
{
    for (size_t i = 0; i < G_N_ELEMENTS(severity_keys); i++) {
        if (g_ascii_strcasecmp(text, severity_keys[i]) == 0) {
            *severity = (enum ibs_severity)i;
            return true;
        }
    }
    return false;
}

void ibs_finding_free(void *item)
{
    struct ibs_finding *finding = item;
    g_free(finding->message);
    g_ptr_array_unref(finding->subjects);
    g_free(finding);
}
