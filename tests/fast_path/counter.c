/* Counts the packets that take the fast path, from where the linker's --wrap puts it. */
#include "lib/analysis/analysis.h"
#include "lib/analysis/qp/qps.h"

bool real_feed_block(struct ibs_qps *qps, struct ibs_qp_block *block) __asm__("__real_ibs_qps_feed_block");
bool counted_feed_block(struct ibs_qps *qps, struct ibs_qp_block *block) __asm__("__wrap_ibs_qps_feed_block");

/* Only the calls from another file come here, which are those for the shards. */
void real_count(struct ibs_analysis *analysis, const struct ibs_qp_block *block, size_t end,
                struct ibs_fast_totals totals) __asm__("__real_ibs_analysis_count_fast_packets");
void counted_count(struct ibs_analysis *analysis, const struct ibs_qp_block *block, size_t end,
                   struct ibs_fast_totals totals) __asm__("__wrap_ibs_analysis_count_fast_packets");

static uint64_t packets, sharded;

void counted_count(struct ibs_analysis *analysis, const struct ibs_qp_block *block, size_t end,
                   struct ibs_fast_totals totals)
{
    sharded += totals.packets;
    real_count(analysis, block, end, totals);
}

bool counted_feed_block(struct ibs_qps *qps, struct ibs_qp_block *block)
{
    bool fed = real_feed_block(qps, block);
    packets += block->totals.packets;
    return fed;
}

__attribute__((destructor)) static void tell(void)
{
    g_printerr("fast path: %" G_GUINT64_FORMAT " packets\nshards: %" G_GUINT64_FORMAT " packets\n", packets + sharded,
               sharded);
}
