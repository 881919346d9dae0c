/* The constants of pcap and pcapng files (draft-ietf-opsawg-pcap and -pcapng), for the readers and the writer. */
#ifndef IBS_CAPTURE_PCAP_FILE_H
#define IBS_CAPTURE_PCAP_FILE_H

#define IBS_PCAP_MAGIC_MICRO 0xA1B2C3D4U
#define IBS_PCAP_MAGIC_NANO 0xA1B23C4DU

enum {
    IBS_PCAP_VERSION_MAJOR = 2,
    IBS_PCAP_VERSION_MINOR = 4,
    IBS_PCAPNG_VERSION_MAJOR = 1,
    IBS_PCAPNG_BYTE_ORDER_MAGIC = 0x1A2B3C4D,
    IBS_MICRO_DIGITS = 6,
    IBS_NANO_DIGITS = 9,
};

enum ibs_pcapng_block {
    IBS_PCAPNG_INTERFACE = 1,
    IBS_PCAPNG_OBSOLETE_PACKET = 2,
    IBS_PCAPNG_SIMPLE_PACKET = 3,
    IBS_PCAPNG_STATISTICS = 5,
    IBS_PCAPNG_ENHANCED_PACKET = 6,
    IBS_PCAPNG_JOURNAL = 9,
    IBS_PCAPNG_CUSTOM = 0xBAD,
    IBS_PCAPNG_CUSTOM_NO_COPY = 0x40000BAD,
    IBS_PCAPNG_SECTION = 0x0A0D0D0A,
};

enum ibs_pcapng_option {
    IBS_PCAPNG_END_OF_OPTIONS = 0,
    IBS_PCAPNG_EPB_DROPCOUNT = 4,
    IBS_PCAPNG_ISB_IFDROP = 5,
    IBS_PCAPNG_ISB_OSDROP = 7,
    IBS_PCAPNG_IF_TSRESOL = 9,
    IBS_PCAPNG_IF_TSOFFSET = 14,
};

/* pcapng pads to four bytes. */
#define IBS_PCAPNG_PADDED(size) (((size) + 3U) & ~3U)

#endif
