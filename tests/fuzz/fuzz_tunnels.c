/* Fuzzes the walk through mirrors and tunnels. The input is one Ethernet frame. */
#include "lib/analysis/digest/digest.h"
#include "tests/fuzz/input.h"

static void read_headers(const struct ibs_dissection *packet, size_t size)
{
    struct ibs_header headers[IBS_MAX_HEADERS];
    for (size_t count = ibs_dissection_headers(packet, headers); count-- > 0;) {
        const struct ibs_header *header = &headers[count];
        struct ibs_value value;
        g_assert_true(header->bytes >= packet->bytes && header->bytes + header->size <= packet->bytes + size);
        for (size_t i = 0; !header->stride && i < header->layout->field_count; i++)
            ibs_field_read(&header->layout->fields[i], header, &value);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct ibs_digester digester;
    if (!digester.seed)
        ibs_digester_init(&digester, true, 1);
    const struct ibs_frame frame = {
        .bytes = data, .captured = (uint32_t)size, .length = (uint32_t)size, .link_type = IBS_LINK_ETHERNET};
    struct ibs_dissection packet;
    ibs_dissect(&frame, digester.roce_port, &packet);
    do {
        struct ibs_digest digest;
        struct ibs_mad_view mad;
        struct ibs_address ends[2];
        read_headers(&packet, size);
        ibs_dissection_addresses(&packet, &ends[0], &ends[1]);
        ibs_digest_packet(&digester, &frame, &packet, &digest, &mad);
    } while (ibs_dissect_next_sample(&frame, digester.roce_port, &packet));
    return 0;
}
