/* What a MAD says by itself. */
#include "lib/analysis/management/mad_view.h"

#include "lib/analysis/management/matcher.h"

static bool carries_notices(uint32_t method)
{
    return method == IBS_METHOD_TRAP || method == IBS_METHOD_TRAP_REPRESS || method == IBS_METHOD_REPORT ||
           method == IBS_METHOD_REPORT_RESP;
}

void ibs_mad_view_of(const struct ibs_dissection *packet, int64_t time_ns, struct ibs_mad_view *mad)
{
    const uint8_t *bytes = mad->bytes = ibs_dissection_mad(packet, &mad->size);
    mad->time_ns = time_ns;
    mad->role = (struct ibs_role){0};
    mad->has_notice = false;
    if (mad->size < ibs_mad_size)
        return;
    mad->topic = (struct ibs_mad_topic){.attribute_id = (uint16_t)ibs_mad_attribute_id(bytes),
                                        .mgmt_class = (uint8_t)ibs_mad_mgmt_class(bytes),
                                        .method = (uint8_t)ibs_mad_method(bytes)};
    ibs_mad_peers(packet, bytes, mad->size, &mad->source, &mad->destination);
    mad->role = ibs_role_of(&mad->topic);
    mad->has_notice = carries_notices(mad->topic.method) && ibs_notice_view_of(bytes, mad->size, &mad->notice);
    if (mad->role.opens)
        ibs_matcher_prepare(mad);
}
