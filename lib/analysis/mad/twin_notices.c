#include "lib/analysis/mad/twin_notices.h"

#include "lib/base/clock.h"

enum {
    MAX_SOURCES = 1 << 16
};

/* Between a line's stamp and the arrival of its Report. The line itself may be written much later. */
#define APART_NS (30 * IBS_SECOND_NS)

struct unpaired {
    struct ibs_notice_source key;
    int64_t first_ns, last_ns;
    uint64_t count;
    bool are_logged;
};

void ibs_twin_notices_init(struct ibs_aging_table *unpaired)
{
    ibs_aging_init(unpaired, sizeof(struct ibs_notice_source), sizeof(struct unpaired), MAX_SOURCES);
}

/* The log leaves out the issuer of the SM's own notices, and may leave out whom a trap is about. */
static struct ibs_notice_source key_of(const struct ibs_notice_source *source)
{
    struct ibs_notice_source key = {
        .vendor_id = source->vendor_id, .trap_number = source->trap_number, .mgmt_class = source->mgmt_class};
    if (source->generic && source->trap_number < IBS_TRAP_LINK_STATE)
        memcpy(key.gid, source->gid, sizeof key.gid);
    else
        key.issuer_lid = source->issuer_lid;
    return key;
}

bool ibs_notice_is_twin(struct ibs_aging_table *unpaired, const struct ibs_notice_source *source, int64_t time_ns,
                        bool is_logged)
{
    struct ibs_notice_source key = key_of(source);
    struct unpaired *item = ibs_aging_find(unpaired, &key);
    if (!item && ibs_aging_is_full(unpaired))
        ibs_aging_remove(unpaired, ibs_aging_oldest(unpaired));
    if (!item)
        item = ibs_aging_add(unpaired, &key, 0);
    ibs_aging_keep(unpaired, item);
    bool is_near = time_ns > item->first_ns - APART_NS && time_ns < item->last_ns + APART_NS;
    if (item->count && item->are_logged != is_logged && is_near) {
        item->count--;
        return true;
    }
    /* Reports wait for their lines without limit, but a Report that has not come by now never will. */
    if (!item->count || item->are_logged != is_logged || (is_logged && !is_near))
        *item = (struct unpaired){key, time_ns, time_ns, 0, is_logged};
    item->last_ns = time_ns;
    item->count++;
    return false;
}
