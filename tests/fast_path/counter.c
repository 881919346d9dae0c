/* Counts the packets that take the fast path, from where the linker's --wrap puts it. */
#include "lib/analysis/qp/qps.h"

bool real_feed_block(struct ibs_qps *qps, struct ibs_qp_block *block) __asm__("__real_ibs_qps_feed_block");
bool counted_feed_block(struct ibs_qps *qps, struct ibs_qp_block *block) __asm__("__wrap_ibs_qps_feed_block");

static uint64_t packets;

bool counted_feed_block(struct ibs_qps *qps, struct ibs_qp_block *block)
{
    bool fed = real_feed_block(qps, block);
    packets += block->totals.packets;
    return fed;
}

__attribute__((destructor)) static void tell(void)
{
    g_printerr("fast path: %" G_GUINT64_FORMAT " packets\n", packets);
}
