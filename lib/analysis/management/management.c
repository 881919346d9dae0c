/* Hands each MAD to the parts of the management analysis. */
#include "lib/analysis/management/management.h"

struct ibs_management {
    const struct ibs_analysis_options *options;
};

struct ibs_management *ibs_management_new(const struct ibs_analysis_options *options)
{
    struct ibs_management *management = g_new0(struct ibs_management, 1);
    management->options = options;
    return management;
}

void ibs_management_free(struct ibs_management *management)
{
    g_free(management);
}

bool ibs_management_feed(struct ibs_management *management, struct ibs_packet *packet, const uint8_t *mad,
                         uint32_t size, struct ibs_error *error)
{
    (void)management, (void)packet, (void)mad, (void)size, (void)error;
    return true;
}

void ibs_management_tick(struct ibs_management *management, int64_t now_ns)
{
    (void)management, (void)now_ns;
}

void ibs_management_finish(struct ibs_management *management)
{
    (void)management;
}

void ibs_management_findings(const struct ibs_management *management, GPtrArray *findings)
{
    (void)management, (void)findings;
}
