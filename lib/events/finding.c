#include "lib/events/finding.h"

#include "lib/base/order.h"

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
    if (finding->about)
        g_array_unref(finding->about);
    if (finding->udp_source_ports)
        g_ptr_array_unref(finding->udp_source_ports);
    g_free(finding);
}

int ibs_finding_order(const void *left, const void *right)
{
    const struct ibs_finding *a = *(struct ibs_finding *const *)left;
    const struct ibs_finding *b = *(struct ibs_finding *const *)right;
    if (a->severity != b->severity)
        return ibs_order(b->severity, a->severity);
    return a->frame != b->frame ? ibs_order(a->frame, b->frame) : ibs_order(a->kind, b->kind);
}
