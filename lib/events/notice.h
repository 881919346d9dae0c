/* A notice as Traps and Reports carry it: whom it is about, and how much it matters. */
#ifndef IBS_EVENTS_NOTICE_H
#define IBS_EVENTS_NOTICE_H

#include "dissectors/link.h"
#include "dissectors/mad/notice.h"
#include "lib/events/finding.h"

/* Repeats from one source fold together. What the notice does not name is zero, and there is no padding, so that two
 * can be compared and hashed as memory. */
struct ibs_notice_source {
    uint8_t gid[16];      /* the GID named; of a key violation, the sender's */
    uint32_t vendor_id;   /* unless `generic` */
    uint16_t trap_number; /* of a vendor's notice, the device ID */
    uint16_t issuer_lid;
    uint16_t lid; /* the LID named; of a key violation, the sender's */
    uint8_t port;
    uint8_t mgmt_class; /* whose trap numbers apply: IBS_CLASS_SMP also for directed routes and for the SA's Reports */
    bool generic, has_lid, has_port, has_gid;
};

/* Other classes, and vendors, number their notices in their own ways. */
static inline bool ibs_notice_is_subnet_trap(const struct ibs_notice_source *source)
{
    return source->generic && source->mgmt_class == IBS_CLASS_SMP;
}

/* Whom it is about: the LID that it names, or else its issuer's. */
static inline uint32_t ibs_notice_lid(const struct ibs_notice_source *source)
{
    return source->has_lid && source->lid != IBS_PERMISSIVE_LID ? source->lid : source->issuer_lid;
}

/* These take the header that ibs_mad_notice() finds. */
void ibs_notice_source_of(const struct ibs_header *notice, struct ibs_notice_source *source);
enum ibs_severity ibs_notice_severity(const struct ibs_header *notice);

struct ibs_notice_view {
    struct ibs_notice_source source;
    uint32_t source_hash; /* by ibs_aging_hash() */
    uint32_t digest;      /* the same for a notice and its copies */
    enum ibs_severity severity;
    struct ibs_header header;
};

/* False where the MAD holds no whole notice. */
bool ibs_notice_view_of(const uint8_t *mad, uint32_t size, struct ibs_notice_view *notice);

/* What happened, such as "link state change", or "vendor 0x0002c9 notice 0xd2f0". */
void ibs_append_notice_title(GString *text, const struct ibs_notice_source *source);
/* Where: "lid:5 port 3", "lid:1 about fe80::1". Together with the trap number, it tells sources apart. */
void ibs_append_notice_source(GString *text, const struct ibs_notice_source *source);

#endif
