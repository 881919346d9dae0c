/* One array of slots, which form a list by age, and an index of their numbers. */
#include "lib/base/aging_table.h"

#include "lib/base/hash.h"
#include "lib/base/memory.h"

enum {
    FIRST_ROOM = 16,
    FEWEST_PREFETCHED = 256 /* items; fewer stay in the cache */
};

/* Lies just before its item. */
struct slot {
    uint32_t hash, next_vacant, older, newer;
    int64_t time_ns;
};

G_STATIC_ASSERT(sizeof(struct slot) == IBS_AGING_SLOT_HEAD);

static struct slot *slot_at(const struct ibs_aging_table *table, uint32_t number)
{
    return (struct slot *)(void *)(table->slots + (size_t)(number - 1) * table->slot_size);
}

static void *item_at(const struct ibs_aging_table *table, uint32_t number)
{
    return number ? slot_at(table, number) + 1 : NULL;
}

static uint64_t seeds[IBS_AGING_KEY_WORDS];

/* Before any thread can hash. */
__attribute__((constructor)) static void choose_seeds(void)
{
    for (size_t i = 0; i < IBS_AGING_KEY_WORDS; i++)
        seeds[i] = ibs_hash_seed();
}

/* The NH hash, whose products do not wait for each other as the steps of ibs_hash_bytes() do. */
uint32_t ibs_aging_hash(const void *key, size_t key_size)
{
    uint64_t sum = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < IBS_AGING_KEY_WORDS; i++) {
        if (i * sizeof sum == key_size)
            break;
        uint64_t word = ibs_le64((const uint8_t *)key + i * sizeof sum) + seeds[i];
        sum += (word >> 32) * (uint32_t)word;
    }
    return (uint32_t)(ibs_hash_word(0, sum) >> 32);
}

void ibs_aging_init(struct ibs_aging_table *table, size_t key_size, size_t item_size, uint32_t limit)
{
    g_assert(key_size % sizeof(uint64_t) == 0 && key_size / sizeof(uint64_t) <= IBS_AGING_KEY_WORDS &&
             item_size % sizeof(uint64_t) == 0);
    *table = (struct ibs_aging_table){
        .key_size = (uint32_t)key_size, .slot_size = (uint32_t)(sizeof(struct slot) + item_size), .limit = limit};
}

void ibs_aging_clear(struct ibs_aging_table *table)
{
    ibs_free_aligned(table->index.groups);
}

IBS_INLINE bool has_key(const struct ibs_aging_table *table, const uint8_t *item, const uint8_t *key)
{
    uint64_t difference = 0;
#pragma GCC unroll 8
    for (size_t offset = 0; offset < IBS_AGING_KEY_WORDS * sizeof difference; offset += sizeof difference) {
        if (offset == table->key_size)
            break;
        difference |= ibs_le64(item + offset) ^ ibs_le64(key + offset);
    }
    return !difference;
}

G_GNUC_NO_INLINE static void *search(const struct ibs_aging_table *table, const void *key, uint32_t hash)
{
    for (uint32_t passed = 0; passed <= table->index.mask; passed++) {
        const struct ibs_index_group *group = ibs_index_group(&table->index, hash + passed);
        for (uint64_t places = ibs_group_matches(group, hash); places; places &= places - 1) {
            struct slot *slot = slot_at(table, group->numbers[ibs_first_place(places)]);
            if (has_key(table, (const uint8_t *)(slot + 1), key))
                return slot + 1;
        }
        if (!ibs_group_was_passed(group))
            break;
    }
    return NULL;
}

/* The first match in the first group nearly always decides. */
void *ibs_aging_find_hashed(const struct ibs_aging_table *table, const void *key, uint32_t hash)
{
    if (!table->count)
        return NULL;
    const struct ibs_index_group *group = ibs_index_group(&table->index, hash);
    uint64_t places = ibs_group_matches(group, hash);
    if (!places)
        return ibs_group_was_passed(group) ? search(table, key, hash) : NULL;
    struct slot *slot = slot_at(table, group->numbers[ibs_first_place(places)]);
    return has_key(table, (const uint8_t *)(slot + 1), key) ? slot + 1 : search(table, key, hash);
}

void *ibs_aging_find(const struct ibs_aging_table *table, const void *key)
{
    return table->count ? ibs_aging_find_hashed(table, key, ibs_aging_hash(key, table->key_size)) : NULL;
}

/* Items keep what is used most in front. */
IBS_INLINE void prefetch_slot(const struct ibs_aging_table *table, uint32_t number)
{
    uintptr_t slot = (uintptr_t)slot_at(table, MAX(number, 1));
    ibs_prefetch(slot);
    ibs_prefetch(slot + IBS_CACHE_LINE);
    ibs_prefetch(slot + MIN(table->slot_size, 2 * IBS_CACHE_LINE) - 1);
}

void ibs_aging_expect(struct ibs_aging_table *table, uint32_t hash)
{
    if (table->count < FEWEST_PREFETCHED)
        return;
    ibs_prefetch((uintptr_t)ibs_index_group(&table->index, hash));
    prefetch_slot(table, ibs_index_guess(&table->index, table->expected));
    table->expected = hash;
}

/* Called when no slot is vacant. The slots follow the index in one block. */
static void grow(struct ibs_aging_table *table)
{
    table->room = MAX(table->room * 2, FIRST_ROOM);
    uint32_t groups = table->room / IBS_ENTRIES_PER_GROUP;
    size_t index_size = groups * sizeof(struct ibs_index_group);
    size_t size = index_size + (size_t)table->room * table->slot_size;
    void *block = size > IBS_HUGE_PAGE ? ibs_allocate_large(size) : ibs_allocate_aligned(1, size, IBS_CACHE_LINE);
    uint8_t *slots = (uint8_t *)block + index_size;
    if (table->used)
        memcpy(slots, table->slots, (size_t)table->used * table->slot_size);
    ibs_free_aligned(table->index.groups);
    table->index = (struct ibs_hash_index){memset(block, 0, index_size), groups - 1};
    table->slots = slots;
    for (uint32_t number = 1; number <= table->used; number++)
        ibs_index_enter(&table->index, slot_at(table, number)->hash, number);
}

static uint32_t take_slot(struct ibs_aging_table *table)
{
    uint32_t number = table->vacant;
    if (number) {
        table->vacant = slot_at(table, number)->next_vacant;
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

void *ibs_aging_add_hashed(struct ibs_aging_table *table, const void *key, uint32_t hash, int64_t now_ns)
{
    uint32_t number = take_slot(table);
    struct slot *slot = slot_at(table, number);
    memset(slot, 0, table->slot_size);
    memcpy(slot + 1, key, table->key_size);
    slot->hash = hash;
    ibs_index_enter(&table->index, hash, number);
    enter_as_newest(table, number, now_ns);
    table->count++;
    return slot + 1;
}

void *ibs_aging_add(struct ibs_aging_table *table, const void *key, int64_t now_ns)
{
    return ibs_aging_add_hashed(table, key, ibs_aging_hash(key, table->key_size), now_ns);
}

void ibs_aging_remove(struct ibs_aging_table *table, void *item)
{
    struct slot *slot = (struct slot *)item - 1;
    uint32_t number = leave_age_list(table, slot);
    ibs_index_leave(&table->index, slot->hash, number);
    slot->next_vacant = table->vacant;
    table->vacant = number;
    table->count--;
    /* Where the oldest goes, those after it are likely to follow. */
    if (!slot->older && table->oldest) {
        const struct slot *next = slot_at(table, table->oldest);
        ibs_prefetch((uintptr_t)ibs_index_group(&table->index, next->hash));
        prefetch_slot(table, next->newer);
    }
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

void *ibs_aging_obtain(struct ibs_aging_table *table, const void *key)
{
    void *item = ibs_aging_find(table, key);
    if (item) {
        ibs_aging_keep(table, item);
        return item;
    }
    if (ibs_aging_is_full(table))
        ibs_aging_remove(table, ibs_aging_oldest(table));
    return ibs_aging_add(table, key, 0);
}
