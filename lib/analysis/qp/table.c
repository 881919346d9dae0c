#include "lib/analysis/qp/table.h"

enum {
    FIRST_SLOT_COUNT = IBS_ROOM(1 << 14, 8),
    /* A table that has outgrown the cache gains little by its empty slots. */
    SLOTS_PER_FLOW = 4,
    MANY_SLOTS = 1 << 18,
    SLOTS_PER_FLOW_OF_MANY = 2
};

static unsigned path_hash(const void *path)
{
    return ((const struct ibs_path *)path)->hash;
}

static int paths_equal(const void *left, const void *right)
{
    const struct ibs_path *a = left;
    const struct ibs_path *b = right;
    return memcmp(&a->source, &b->source, sizeof a->source) == 0 &&
           memcmp(&a->destination, &b->destination, sizeof a->destination) == 0;
}

static void free_path(void *path)
{
    g_free(((struct ibs_path *)path)->stray_naks);
    g_free(path);
}

static struct ibs_flow_slot *new_slots(size_t count)
{
    size_t size = count * sizeof(struct ibs_flow_slot);
    return memset(ibs_allocate_large(size), 0, size);
}

void ibs_flow_table_init(struct ibs_flow_table *table, const struct ibs_digester *digester)
{
    table->digester = digester;
    table->slots = new_slots(FIRST_SLOT_COUNT);
    table->slot_mask = FIRST_SLOT_COUNT - 1;
    table->free_ids = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    table->paths = g_hash_table_new_full(path_hash, paths_equal, free_path, NULL);
}

void ibs_flow_table_clear(struct ibs_flow_table *table)
{
    for (size_t i = 0; i < G_N_ELEMENTS(table->chunks); i++)
        ibs_free_aligned(table->chunks[i]);
    ibs_free_aligned(table->slots);
    g_array_unref(table->free_ids);
    g_hash_table_unref(table->paths);
}

static struct ibs_path *path_between(struct ibs_flow_table *table, const struct ibs_address *source,
                                     const struct ibs_address *destination)
{
    struct ibs_flow_key key = ibs_flow_key_of(table->digester, source, destination, 0);
    struct ibs_path wanted = {
        .source = *source, .destination = *destination, .hash = ibs_flow_key_hash(table->digester, &key)};
    struct ibs_path *path = g_hash_table_lookup(table->paths, &wanted);
    if (!path) {
        path = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(table->paths, path);
    }
    return path;
}

static void leave_path(struct ibs_flow_table *table, struct ibs_flow *flow)
{
    struct ibs_path *path = flow->path;
    struct ibs_path *reverse = path->reverse;
    *(flow->newer ? &ibs_flow_table_at(table, flow->newer)->older : &path->flows) = flow->older;
    if (flow->older)
        flow->older->newer = flow->newer;
    if (path->flows || reverse->flows)
        return;
    if (reverse != path)
        g_hash_table_remove(table->paths, reverse);
    g_hash_table_remove(table->paths, path);
}

static void place(struct ibs_flow_table *table, struct ibs_flow_slot slot)
{
    uint32_t at = slot.hash & table->slot_mask;
    while (table->slots[at].flow)
        at = (at + 1) & table->slot_mask;
    table->slots[at] = slot;
}

static void grow(struct ibs_flow_table *table)
{
    struct ibs_flow_slot *old = table->slots;
    uint32_t old_count = table->slot_mask + 1;
    table->slots = new_slots((size_t)old_count * 2);
    table->slot_mask = old_count * 2 - 1;
    for (uint32_t i = 0; i < old_count; i++)
        if (old[i].flow)
            place(table, old[i]);
    ibs_free_aligned(old);
}

static uint32_t take_id(struct ibs_flow_table *table)
{
    if (table->free_ids->len) {
        uint32_t id = g_array_index(table->free_ids, uint32_t, table->free_ids->len - 1);
        g_array_set_size(table->free_ids, table->free_ids->len - 1);
        return id;
    }
    if (table->last_id == IBS_MAX_FLOWS)
        return 0;
    char **chunk = &table->chunks[table->last_id / IBS_FLOWS_PER_CHUNK];
    if (!*chunk)
        *chunk = ibs_allocate_large(IBS_HUGE_PAGE);
    return ++table->last_id;
}

struct ibs_flow *ibs_flow_table_add(struct ibs_flow_table *table, const struct ibs_flow_key *key,
                                    const struct ibs_address *source, const struct ibs_address *destination)
{
    uint32_t id = take_id(table);
    if (!id)
        return NULL;
    struct ibs_path *path = path_between(table, source, destination);
    if (!path->reverse) {
        path->reverse = path_between(table, destination, source);
        path->reverse->reverse = path;
    }

    struct ibs_flow *flow = ibs_flow_table_at(table, id);
    *flow = (struct ibs_flow){
        .key = *key,
        .id = id,
        .path = path,
        .older = path->flows,
        .transport = IBS_NO_TRANSPORT,
        .least_mtu = IBS_SMALLEST_MTU,
        .runs = flow->inline_runs,
        .run_capacity = IBS_INLINE_RUNS,
    };
    if (path->flows)
        path->flows->newer = id;
    path->flows = flow;
    if (++table->used_slots >
        table->slot_mask / (table->slot_mask < MANY_SLOTS ? SLOTS_PER_FLOW : SLOTS_PER_FLOW_OF_MANY))
        grow(table);
    place(table, (struct ibs_flow_slot){ibs_flow_key_hash(table->digester, key), flow});
    return flow;
}

void ibs_flow_table_close(struct ibs_flow_table *table, struct ibs_flow *flow)
{
    if (flow->flags & IBS_FLOW_CLOSED)
        return;
    flow->flags |= IBS_FLOW_CLOSED;
    uint32_t mask = table->slot_mask;
    uint32_t hole = ibs_flow_key_hash(table->digester, &flow->key) & mask;
    while (table->slots[hole].flow != flow)
        hole = (hole + 1) & mask;
    /* Later entries move back into the hole, unless that would put them before their own slot. */
    for (uint32_t at = (hole + 1) & mask; table->slots[at].flow; at = (at + 1) & mask) {
        if (((at - table->slots[at].hash) & mask) >= ((at - hole) & mask)) {
            table->slots[hole] = table->slots[at];
            hole = at;
        }
    }
    table->slots[hole] = (struct ibs_flow_slot){0};
    table->used_slots--;
}

void ibs_flow_table_remove(struct ibs_flow_table *table, struct ibs_flow *flow)
{
    ibs_flow_table_close(table, flow);
    leave_path(table, flow);
    flow->path = NULL;
    flow->packets = 0;
    g_array_append_val(table->free_ids, flow->id);
}
