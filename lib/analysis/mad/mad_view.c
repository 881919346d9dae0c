/* What a MAD says by itself. */
#include "lib/analysis/mad/mad_view.h"

#include "lib/analysis/mad/matcher.h"

static bool carries_notices(uint32_t method)
{
    return method == IBS_METHOD_TRAP || method == IBS_METHOD_TRAP_REPRESS || method == IBS_METHOD_REPORT ||
           method == IBS_METHOD_REPORT_RESP;
}

void ibs_mad_view_of(const struct ibs_dissection *packet, const uint8_t *bytes, uint32_t size, int64_t time_ns,
                     struct ibs_mad_view *mad)
{
    mad->bytes = bytes;
    mad->size = size;
    mad->time_ns = time_ns;
    mad->role = (struct ibs_role){0};
    mad->has_notice = false;
    if (size < ibs_mad_size)
        return;
    mad->topic = (struct ibs_mad_topic){.attribute_id = (uint16_t)ibs_mad_attribute_id(bytes),
                                        .mgmt_class = (uint8_t)ibs_mad_mgmt_class(bytes),
                                        .method = (uint8_t)ibs_mad_method(bytes)};
    ibs_mad_peers(packet, bytes, size, &mad->source, &mad->destination);
    mad->role = ibs_role_of(&mad->topic);
    mad->has_notice = carries_notices(mad->topic.method) && ibs_notice_view_of(bytes, size, &mad->notice);
    if (mad->role.opens)
        ibs_matcher_prepare(mad);
}
