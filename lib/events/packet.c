#include "lib/events/packet.h"

#include <string.h>

#include "dissectors/mad/mad.h"

void ibs_packet_copy(struct ibs_packet *copy, uint8_t *bytes, const struct ibs_packet *packet)
{
    const struct ibs_verdict *verdict = &packet->verdict;
    *copy = *packet;
    copy->dissection.bytes = copy->frame.bytes = memcpy(bytes, packet->frame.bytes, packet->frame.captured);
    if (verdict->reassembled)
        copy->verdict.reassembled =
            memcpy(bytes + packet->frame.captured, verdict->reassembled, verdict->reassembled_size);
}

/* Puts the headers of the whole transfer, past those that this segment has too, in place of the segment's own data. */
static size_t show_reassembled(const struct ibs_verdict *verdict, struct ibs_header *headers, size_t count)
{
    struct ibs_header attribute;
    if (!ibs_mad_attribute(verdict->reassembled, verdict->reassembled_size, &attribute))
        return count;
    size_t data_offset = (size_t)(attribute.bytes - verdict->reassembled);
    size_t end = count;
    while (end && !headers[end - 1].mad)
        end--;
    if (!end)
        return count;
    size_t at = end;
    while (headers[at - 1].mad && (size_t)(headers[at - 1].bytes - headers[at - 1].mad) >= data_offset)
        at--;
    memmove(headers + at + 1, headers + end, (count - end) * sizeof *headers);
    headers[at] = attribute;
    return at + 1 + count - end;
}

size_t ibs_packet_headers(const struct ibs_packet *packet, struct ibs_header headers[IBS_MAX_HEADERS])
{
    size_t count = ibs_dissection_headers(&packet->dissection, headers);
    if (packet->verdict.reassembled)
        count = show_reassembled(&packet->verdict, headers, count);
    headers[count++] = ibs_verdict_header(&packet->verdict);
    return count;
}

const struct ibs_layout *ibs_packet_layout_at(size_t index)
{
    const struct ibs_layout *layout = ibs_layout_at(index);
    return layout || !ibs_layout_at(index - 1) ? layout : &ibs_verdict_layout;
}
