/* One captured frame, as any source delivers it. */
#ifndef IBS_DISSECTORS_FRAME_H
#define IBS_DISSECTORS_FRAME_H

#include <stdint.h>

/* The LINKTYPE_ numbers of pcap and pcapng. */
enum ibs_link_type {
    IBS_LINK_ETHERNET = 1,
    IBS_LINK_RAW_IP = 101,
    IBS_LINK_LINUX_SLL = 113,
    IBS_LINK_ERF = 197,
    IBS_LINK_IPV4 = 228,
    IBS_LINK_IPV6 = 229,
    IBS_LINK_IPOIB = 242,
    IBS_LINK_INFINIBAND = 247,
    IBS_LINK_LINUX_SLL2 = 276,
};

struct ibs_frame {
    const uint8_t *bytes; /* for ERF, from the ERF header on */
    int64_t time_ns;      /* since 1970; never negative */
    uint32_t captured;
    uint32_t length;     /* on the wire; never below `captured` */
    uint32_t interface;  /* tells the interfaces of one capture apart */
    uint16_t link_type;  /* any LINKTYPE_ number, read by us or not */
    uint8_t time_digits; /* decimal places that the capture recorded, 0 to 9 */
};

/* A frame's number in its file, counted from 1, below the file's index among the inputs. 0 is no frame. */
typedef uint64_t ibs_frame_id;

enum {
    IBS_FRAME_NUMBER_BITS = 44,
    IBS_MAX_FILES = 1 << (64 - IBS_FRAME_NUMBER_BITS)
};

static inline ibs_frame_id ibs_frame_id_of(uint32_t file, uint64_t number)
{
    return (uint64_t)file << IBS_FRAME_NUMBER_BITS | number;
}

static inline uint64_t ibs_frame_number(ibs_frame_id id)
{
    return id & ((UINT64_C(1) << IBS_FRAME_NUMBER_BITS) - 1);
}

/* What no capture holds needs an id all the same, to be told apart. It has this bit, and is never shown. */
#define IBS_FRAME_UNCAPTURED (UINT64_C(1) << (IBS_FRAME_NUMBER_BITS - 1))

/* 0 for such an id. */
static inline ibs_frame_id ibs_frame_shown(ibs_frame_id id)
{
    return id & IBS_FRAME_UNCAPTURED ? 0 : id;
}

static inline uint32_t ibs_frame_file(ibs_frame_id id)
{
    return (uint32_t)(id >> IBS_FRAME_NUMBER_BITS);
}

#endif
