#include "lib/sources/source.h"

#include "dissectors/mad/mad.h"

struct ibs_packet ibs_source_packet(const uint8_t *mad, uint32_t source_lid, uint32_t destination_lid)
{
    struct ibs_packet packet = {.frame = {.bytes = mad,
                                          .time_ns = ibs_wall_time_ns(),
                                          .captured = IBS_MAD_BYTES,
                                          .length = IBS_MAD_BYTES,
                                          .time_digits = IBS_WALL_TIME_DIGITS}};
    ibs_dissect_bare_mad(&packet.frame, source_lid, destination_lid, &packet.dissection);
    return packet;
}

void ibs_source_tell_mad(const struct ibs_source_host *host, const uint8_t *mad, uint32_t source_lid,
                         uint32_t destination_lid)
{
    struct ibs_packet packet = ibs_source_packet(mad, source_lid, destination_lid);
    host->tell(host->context, &(struct ibs_event){.type = IBS_ON_MAD, .packet = &packet});
}
