/* Where flows and paths are kept, and how they are found. */
#ifndef IBS_ANALYSIS_QP_TABLE_H
#define IBS_ANALYSIS_QP_TABLE_H

#include "lib/analysis/qp/flow.h"
#include "lib/base/memory.h"

enum {
    IBS_MAX_FLOWS = IBS_ROOM(1 << 22, 1 << 10),
    /* An odd number of cache lines: else the hot lines of all flows would crowd into a part of the cache's sets. */
    IBS_FLOW_STRIDE = sizeof(struct ibs_flow) | IBS_CACHE_LINE,
    IBS_FLOWS_PER_CHUNK = IBS_HUGE_PAGE / IBS_FLOW_STRIDE,
    IBS_GID_SIZE = 16
};

struct ibs_flow_slot {
    uint32_t hash;
    struct ibs_flow *flow; /* NULL: empty */
};

/* Open addressing over flows that never move. */
struct ibs_flow_table {
    const struct ibs_digester *digester;
    struct ibs_flow_slot *slots;
    uint32_t slot_mask, used_slots;
    uint32_t last_id;
    GArray *free_ids;
    GHashTable *paths;
    char *chunks[IBS_MAX_FLOWS / IBS_FLOWS_PER_CHUNK + 1];
};

void ibs_flow_table_init(struct ibs_flow_table *table, const struct ibs_digester *digester);
/* What the flows themselves hold must have been freed. */
void ibs_flow_table_clear(struct ibs_flow_table *table);

/* NULL past IBS_MAX_FLOWS. No flow may have the key. */
struct ibs_flow *ibs_flow_table_add(struct ibs_flow_table *table, const struct ibs_flow_key *key,
                                    const struct ibs_address *source, const struct ibs_address *destination);
/* The flow keeps its row, and gives up its key. */
void ibs_flow_table_close(struct ibs_flow_table *table, struct ibs_flow *flow);
/* The id may be used again. */
void ibs_flow_table_remove(struct ibs_flow_table *table, struct ibs_flow *flow);

IBS_INLINE struct ibs_flow *ibs_flow_table_at(const struct ibs_flow_table *table, uint32_t id)
{
    return (void *)(table->chunks[(id - 1) / IBS_FLOWS_PER_CHUNK] + (id - 1) % IBS_FLOWS_PER_CHUNK * IBS_FLOW_STRIDE);
}

IBS_INLINE bool ibs_flow_has_gids(const struct ibs_flow *flow, const uint8_t *source, const uint8_t *destination)
{
    return memcmp(flow->path->source.bytes, source, IBS_GID_SIZE) == 0 &&
           memcmp(flow->path->destination.bytes, destination, IBS_GID_SIZE) == 0;
}

/* Where the key holds only a hash of the two GIDs, they are given too; else both are NULL. */
IBS_INLINE struct ibs_flow *ibs_flow_table_find(const struct ibs_flow_table *table, const struct ibs_flow_key *key,
                                                uint32_t hash, const uint8_t *source_gid, const uint8_t *dest_gid)
{
    for (uint32_t at = hash & table->slot_mask; table->slots[at].flow; at = (at + 1) & table->slot_mask) {
        if (table->slots[at].hash != hash)
            continue;
        struct ibs_flow *flow = table->slots[at].flow;
        if (memcmp(&flow->key, key, sizeof *key) != 0)
            continue;
        if (!source_gid || ibs_flow_has_gids(flow, source_gid, dest_gid))
            return flow;
    }
    return NULL;
}

#endif
