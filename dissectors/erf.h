/* The record header of Endace's Extensible Record Format, in which ibdump wraps InfiniBand. */
#ifndef IBS_DISSECTORS_ERF_H
#define IBS_DISSECTORS_ERF_H

/* Offsets. The time is at 0, little-endian, in seconds and 2^-32ths; the rest is big-endian. */
enum {
    IBS_ERF_AT_TYPE = 8,
    IBS_ERF_AT_FLAGS = 9,
    IBS_ERF_AT_RECORD_LENGTH = 10,
    IBS_ERF_AT_LOSS = 12,
    IBS_ERF_AT_WIRE_LENGTH = 14,
    IBS_ERF_FIXED_SIZE = 16,
};

enum {
    IBS_ERF_MORE_EXTENSIONS = 0x80, /* in the type, and in each extension header's first byte */
    IBS_ERF_EXTENSION_SIZE = 8,
    IBS_ERF_ETHERNET_PAD_SIZE = 2,
    IBS_ERF_PORTS = 4,
};

enum ibs_erf_type {
    IBS_ERF_ETHERNET = 2,
    IBS_ERF_COLOR_HDLC = 10,
    IBS_ERF_COLOR_ETHERNET = 11,
    IBS_ERF_DSM_COLOR_HDLC = 15,
    IBS_ERF_DSM_COLOR_ETHERNET = 16,
    IBS_ERF_COLOR_MULTICHANNEL_HDLC = 17,
    IBS_ERF_COLOR_HASH_POS = 19,
    IBS_ERF_COLOR_HASH_ETHERNET = 20,
    IBS_ERF_INFINIBAND = 21,
    IBS_ERF_IPV4 = 22,
    IBS_ERF_IPV6 = 23,
    IBS_ERF_INFINIBAND_LINK = 25,
    IBS_ERF_LAST_PUBLIC = 31,
    IBS_ERF_PAD = 48,
};

#endif
