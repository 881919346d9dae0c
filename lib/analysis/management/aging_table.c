/* Chained hashing over one array of slots, which also form a list by age. */
#include "lib/analysis/management/aging_table.h"

#include "lib/analysis/hash.h"

enum {
    CACHE_LINE = 64,
    FIRST_ROOM = 16,
    BUCKETS_PER_SLOT = 4
};

/* Lies just before its item. */
struct slot {
    uint32_t hash, chain, older, newer;
    int64_t time_ns;
};

static struct slot *slot_at(const struct ibs_aging_table *table, uint32_t number)
{
    return (struct slot *)(void *)(table->slots + (size_t)(number - 1) * table->slot_size);
}

static void *item_at(const struct ibs_aging_table *table, uint32_t number)
{
    return number ? slot_at(table, number) + 1 : NULL;
}

static uint32_t *bucket_of(const struct ibs_aging_table *table, uint32_t hash)
{
    return &table->buckets[(uint64_t)hash * table->room * BUCKETS_PER_SLOT >> 32];
}

/* The NH hash, whose products do not wait for each other as the steps of ibs_hash_bytes() do. */
IBS_INLINE uint32_t hash_of(const struct ibs_aging_table *table, const void *key)
{
    uint64_t sum = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < IBS_AGING_KEY_WORDS; i++) {
        if (i * sizeof sum == table->key_size)
            break;
        uint64_t word = ibs_le64((const uint8_t *)key + i * sizeof sum) + table->seeds[i];
        sum += (word >> 32) * (uint32_t)word;
    }
    return (uint32_t)(ibs_hash_word(0, sum) >> 32);
}

void ibs_aging_init(struct ibs_aging_table *table, size_t key_size, size_t item_size, uint32_t limit)
{
    g_assert(key_size % sizeof(uint64_t) == 0 && key_size <= sizeof table->seeds && item_size % sizeof(uint64_t) == 0);
    *table = (struct ibs_aging_table){
        .key_size = (uint32_t)key_size, .slot_size = (uint32_t)(sizeof(struct slot) + item_size), .limit = limit};
    for (size_t i = 0; i < IBS_AGING_KEY_WORDS; i++)
        table->seeds[i] = ibs_hash_seed();
}

void ibs_aging_clear(struct ibs_aging_table *table)
{
    g_free(table->slots);
    g_free(table->buckets);
}

void *ibs_aging_find(const struct ibs_aging_table *table, const void *key)
{
    if (!table->count)
        return NULL;
    uint32_t hash = hash_of(table, key);
    for (uint32_t number = *bucket_of(table, hash); number;) {
        struct slot *slot = slot_at(table, number);
        if (slot->hash == hash && memcmp(slot + 1, key, table->key_size) == 0)
            return slot + 1;
        number = slot->chain;
    }
    return NULL;
}

void ibs_aging_prefetch_bucket(const struct ibs_aging_table *table, const void *key)
{
    if (table->count)
        __builtin_prefetch(bucket_of(table, hash_of(table, key)));
}

void ibs_aging_prefetch(const struct ibs_aging_table *table, const void *key)
{
    if (!table->count)
        return;
    uint32_t number = *bucket_of(table, hash_of(table, key));
    const uint8_t *slot = (const uint8_t *)slot_at(table, number + !number);
    for (uint32_t offset = 0; offset < table->slot_size; offset += CACHE_LINE)
        __builtin_prefetch(slot + offset);
    __builtin_prefetch(slot + table->slot_size - 1);
}

static void chain(struct ibs_aging_table *table, uint32_t number)
{
    struct slot *slot = slot_at(table, number);
    uint32_t *bucket = bucket_of(table, slot->hash);
    slot->chain = *bucket;
    *bucket = number;
}

/* Called when no slot is vacant. */
static void grow(struct ibs_aging_table *table)
{
    table->room = MAX(table->room * 2, FIRST_ROOM);
    table->slots = g_realloc_n(table->slots, table->room, table->slot_size);
    g_free(table->buckets);
    table->buckets = g_new0(uint32_t, (size_t)table->room * BUCKETS_PER_SLOT);
    for (uint32_t number = 1; number <= table->used; number++)
        chain(table, number);
}

static uint32_t take_slot(struct ibs_aging_table *table)
{
    uint32_t number = table->vacant;
    if (number) {
        table->vacant = slot_at(table, number)->chain;
        return number;
    }
    if (table->used == table->room)
        grow(table);
    return ++table->used;
}

static void enter_as_newest(struct ibs_aging_table *table, uint32_t number, int64_t now_ns)
{
    struct slot *slot = slot_at(table, number);
    slot->time_ns = now_ns;
    slot->older = table->newest;
    slot->newer = 0;
    *(table->newest ? &slot_at(table, table->newest)->newer : &table->oldest) = number;
    table->newest = number;
}

/* Returns the slot's number. */
static uint32_t leave_age_list(struct ibs_aging_table *table, const struct slot *slot)
{
    uint32_t *from_older = slot->older ? &slot_at(table, slot->older)->newer : &table->oldest;
    uint32_t number = *from_older;
    *from_older = slot->newer;
    *(slot->newer ? &slot_at(table, slot->newer)->older : &table->newest) = slot->older;
    return number;
}

void *ibs_aging_add(struct ibs_aging_table *table, const void *key, int64_t now_ns)
{
    uint32_t number = take_slot(table);
    struct slot *slot = slot_at(table, number);
    memset(slot, 0, table->slot_size);
    memcpy(slot + 1, key, table->key_size);
    slot->hash = hash_of(table, key);
    chain(table, number);
    enter_as_newest(table, number, now_ns);
    table->count++;
    return slot + 1;
}

void ibs_aging_remove(struct ibs_aging_table *table, void *item)
{
    struct slot *slot = (struct slot *)item - 1;
    uint32_t number = leave_age_list(table, slot);
    uint32_t *link = bucket_of(table, slot->hash);
    while (*link != number)
        link = &slot_at(table, *link)->chain;
    *link = slot->chain;
    slot->chain = table->vacant;
    table->vacant = number;
    table->count--;
    /* The oldest is likely to go next. */
    if (table->oldest)
        __builtin_prefetch(bucket_of(table, slot_at(table, table->oldest)->hash));
}

void ibs_aging_touch(struct ibs_aging_table *table, void *item, int64_t now_ns)
{
    enter_as_newest(table, leave_age_list(table, (struct slot *)item - 1), now_ns);
}

void ibs_aging_keep(struct ibs_aging_table *table, void *item)
{
    if (table->count > table->limit / 2)
        ibs_aging_touch(table, item, ibs_aging_time(item));
}

int64_t ibs_aging_time(const void *item)
{
    return ((const struct slot *)item - 1)->time_ns;
}

void *ibs_aging_oldest(const struct ibs_aging_table *table)
{
    return item_at(table, table->oldest);
}

void *ibs_aging_newer(const struct ibs_aging_table *table, const void *item)
{
    return item_at(table, ((const struct slot *)item - 1)->newer);
}

void *ibs_aging_expired(const struct ibs_aging_table *table, int64_t now_ns, int64_t age_ns)
{
    void *item = ibs_aging_oldest(table);
    return item && now_ns - ibs_aging_time(item) >= age_ns ? item : NULL;
}

GPtrArray *ibs_aging_sorted(const struct ibs_aging_table *table, size_t offset, GCompareFunc compare)
{
    GPtrArray *members = g_ptr_array_sized_new(table->count);
    for (uint8_t *item = ibs_aging_oldest(table); item; item = ibs_aging_newer(table, item))
        g_ptr_array_add(members, item + offset);
    g_ptr_array_sort(members, compare);
    return members;
}
