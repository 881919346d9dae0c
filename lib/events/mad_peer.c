/* The two ends of a MAD, and their text. */
#include "lib/events/mad_peer.h"

#include "dissectors/link.h"
#include "dissectors/mad/mad.h"
#include "lib/base/text.h"

/* A directed route tells where it leads, not where it starts. */
static void directed_peers(const uint8_t *mad, uint32_t size, struct ibs_mad_peer *asker, struct ibs_mad_peer *target)
{
    static const struct ibs_mad_peer unknown = {.address.kind = IBS_PEER_DIRECTED, .hops = IBS_PEER_NO_ROUTE};
    *asker = unknown;
    *target = unknown;
    if (size >= IBS_SMP_DATA_OFFSET && ibs_dr_smp_dr_slid(mad) != IBS_PERMISSIVE_LID)
        *asker = (struct ibs_mad_peer){.address = ibs_address_of_lid(ibs_dr_smp_dr_slid(mad))};
    if (size < IBS_MAD_BYTES)
        return;
    target->hops = (uint8_t)MIN(ibs_dr_smp_hop_count(mad), IBS_SMP_MAX_HOPS);
    memcpy(target->address.bytes, ibs_dr_smp_initial_path(mad) + 1, MIN(target->hops, IBS_PEER_PATH_KEPT));
}

void ibs_mad_peers(const struct ibs_dissection *packet, const uint8_t *mad, uint32_t size, struct ibs_mad_peer *source,
                   struct ibs_mad_peer *destination)
{
    if (ibs_mad_mgmt_class(mad) == IBS_CLASS_SMP_DIRECTED) {
        bool returning = ibs_mad_is_response(mad);
        directed_peers(mad, size, returning ? destination : source, returning ? source : destination);
        return;
    }
    source->hops = destination->hops = 0;
    if (packet->lrh == IBS_ABSENT) {
        ibs_dissection_addresses(packet, &source->address, &destination->address);
        return;
    }
    /* LIDs even under a GRH, which a request may have and its response lack. */
    ibs_address_set_lid(&source->address, ibs_lrh_slid(packet->bytes + packet->lrh));
    ibs_address_set_lid(&destination->address, ibs_lrh_dlid(packet->bytes + packet->lrh));
}

void ibs_append_mad_peer(GString *text, const struct ibs_mad_peer *peer)
{
    if (peer->address.kind != IBS_PEER_DIRECTED) {
        ibs_append_address(text, &peer->address);
        return;
    }
    if (peer->hops == IBS_PEER_NO_ROUTE) {
        ibs_append(text, "directed route");
        return;
    }
    ibs_append(text, "dr:0");
    for (size_t hop = 0; hop < MIN(peer->hops, IBS_PEER_PATH_KEPT); hop++) {
        ibs_append_char(text, ',');
        ibs_append_decimal(text, peer->address.bytes[hop]);
    }
    if (peer->hops > IBS_PEER_PATH_KEPT)
        ibs_append(text, ",...");
}
