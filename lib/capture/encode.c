/* Puts the records of pcap and pcapng into a file. */
#include "lib/capture/encode.h"

#include "lib/capture/erf.h"
#include "lib/capture/pcap_file.h"

enum {
    SNAP_LENGTH = 262144, /* Wireshark and libpcap refuse longer frames */
    NS_PER_MICROSECOND = 1000
};

#define PUT(file, type, ...) ibs_record_file_put(file, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

static bool has_nanoseconds(const struct ibs_frame *frame)
{
    return frame->time_digits > IBS_MICRO_DIGITS;
}

static bool erf_header_keeps_interface(const struct ibs_frame *frame)
{
    if (frame->link_type == IBS_LINK_INFINIBAND)
        return frame->interface < IBS_ERF_PORTS;
    return frame->link_type == IBS_LINK_ERF && frame->captured >= IBS_ERF_FIXED_SIZE &&
           frame->interface == ibs_erf_port(frame->bytes);
}

struct ibs_frame_class ibs_frame_class_of(const struct ibs_frame *frame)
{
    return (struct ibs_frame_class){.interface = erf_header_keeps_interface(frame) ? 0 : frame->interface,
                                    .link_type =
                                        frame->link_type == IBS_LINK_INFINIBAND ? IBS_LINK_ERF : frame->link_type,
                                    .nanoseconds = has_nanoseconds(frame)};
}

static uint32_t added_size(const struct ibs_frame *frame)
{
    return frame->link_type == IBS_LINK_INFINIBAND ? IBS_ERF_FIXED_SIZE : 0;
}

static struct ibs_frame cut_to_fit(const struct ibs_frame *frame)
{
    struct ibs_frame cut = *frame;
    if (added_size(frame))
        cut.length = MIN(cut.length, UINT16_MAX - IBS_ERF_FIXED_SIZE);
    cut.captured = MIN(cut.captured, MIN(cut.length, SNAP_LENGTH));
    return cut;
}

/* Both formats end a frame's header with the two lengths. */
static void put_lengths_and_bytes(struct ibs_record_file *file, const struct ibs_frame *frame)
{
    PUT(file, uint32_t, frame->captured + added_size(frame), frame->length + added_size(frame));
    if (added_size(frame)) {
        uint8_t header[IBS_ERF_FIXED_SIZE];
        ibs_erf_write_header(header, frame);
        ibs_record_file_put(file, header, sizeof header);
    }
    ibs_record_file_put(file, frame->bytes, frame->captured);
}

void ibs_encode_pcap_header(struct ibs_record_file *file, struct ibs_frame_class class)
{
    PUT(file, uint32_t, class.nanoseconds ? IBS_PCAP_MAGIC_NANO : IBS_PCAP_MAGIC_MICRO);
    PUT(file, uint16_t, IBS_PCAP_VERSION_MAJOR, IBS_PCAP_VERSION_MINOR);
    PUT(file, uint32_t, 0, 0, SNAP_LENGTH, class.link_type);
}

void ibs_encode_pcap_frame(struct ibs_record_file *file, const struct ibs_frame *frame)
{
    struct ibs_frame cut = cut_to_fit(frame);
    uint32_t fraction = (uint32_t)(frame->time_ns % IBS_SECOND_NS);
    PUT(file, uint32_t, (uint32_t)(frame->time_ns / IBS_SECOND_NS),
        has_nanoseconds(frame) ? fraction : fraction / NS_PER_MICROSECOND);
    put_lengths_and_bytes(file, &cut);
}

void ibs_encode_pcapng_section(struct ibs_record_file *file)
{
    const uint32_t size = 28;
    const uint32_t unknown_length = UINT32_MAX;
    PUT(file, uint32_t, IBS_PCAPNG_SECTION, size, IBS_PCAPNG_BYTE_ORDER_MAGIC);
    PUT(file, uint16_t, IBS_PCAPNG_VERSION_MAJOR, 0);
    PUT(file, uint32_t, unknown_length, unknown_length, size);
}

void ibs_encode_pcapng_interface(struct ibs_record_file *file, struct ibs_frame_class class)
{
    const uint32_t size = 32;
    PUT(file, uint32_t, IBS_PCAPNG_INTERFACE, size);
    PUT(file, uint16_t, class.link_type, 0);
    PUT(file, uint32_t, SNAP_LENGTH);
    PUT(file, uint16_t, IBS_PCAPNG_IF_TSRESOL, 1);
    PUT(file, uint8_t, class.nanoseconds ? IBS_NANO_DIGITS : IBS_MICRO_DIGITS, 0, 0, 0);
    PUT(file, uint32_t, IBS_PCAPNG_END_OF_OPTIONS, size);
}

void ibs_encode_pcapng_frame(struct ibs_record_file *file, const struct ibs_frame *frame, uint32_t interface)
{
    static const uint8_t padding[3];
    const uint32_t overhead = 32;
    struct ibs_frame cut = cut_to_fit(frame);
    uint32_t data_size = cut.captured + added_size(frame);
    uint32_t size = overhead + IBS_PCAPNG_PADDED(data_size);
    uint64_t ticks = (uint64_t)frame->time_ns / (has_nanoseconds(frame) ? 1 : NS_PER_MICROSECOND);
    PUT(file, uint32_t, IBS_PCAPNG_ENHANCED_PACKET, size, interface, (uint32_t)(ticks >> 32), (uint32_t)ticks);
    put_lengths_and_bytes(file, &cut);
    ibs_record_file_put(file, padding, size - overhead - data_size);
    PUT(file, uint32_t, size);
}
