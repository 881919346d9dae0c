/* A bounded hash table of fixed-size items that knows which is the oldest. It allocates only to grow. */
#ifndef IBS_BASE_AGING_TABLE_H
#define IBS_BASE_AGING_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <glib.h>

#include "lib/base/hash_index.h"

enum {
    IBS_AGING_KEY_WORDS = 4, /* at most */
    IBS_AGING_SLOT_HEAD = 24 /* bytes in front of an item */
};

struct ibs_aging_table {
    uint8_t *slots;
    struct ibs_hash_index index;
    uint32_t key_size, slot_size, limit;
    uint32_t room, used, count;
    uint32_t oldest, newest, vacant; /* slots, counted from 1 */
    uint32_t expected;               /* the hash last given to ibs_aging_expect() */
};

/* An item starts with its key, which has no undefined padding; both are whole 8-byte words. `limit` is a power of two.
 */
void ibs_aging_init(struct ibs_aging_table *table, size_t key_size, size_t item_size, uint32_t limit);
void ibs_aging_clear(struct ibs_aging_table *table);

/* The same in every table of a process, so that it can be made once, and on any thread. */
uint32_t ibs_aging_hash(const void *key, size_t key_size);
/* Starts to fetch from memory what the search for a key with this hash will need. The next call completes that, so
 * name each key at least two turns before its own. */
void ibs_aging_expect(struct ibs_aging_table *table, uint32_t hash);

/* A pointer to an item holds until the next item is added. */
void *ibs_aging_find(const struct ibs_aging_table *table, const void *key);
void *ibs_aging_find_hashed(const struct ibs_aging_table *table, const void *key, uint32_t hash);
/* The item that most likely has this hash, or NULL. It is not read, so compare its key. */
IBS_INLINE void *ibs_aging_guess(const struct ibs_aging_table *table, uint32_t hash)
{
    uint32_t number = table->count ? ibs_index_guess(&table->index, hash) : 0;
    return number ? table->slots + (size_t)(number - 1) * table->slot_size + IBS_AGING_SLOT_HEAD : NULL;
}
/* The key must be new and the table not full. The item is the newest, and zero after its key. */
void *ibs_aging_add(struct ibs_aging_table *table, const void *key, int64_t now_ns);
void *ibs_aging_add_hashed(struct ibs_aging_table *table, const void *key, uint32_t hash, int64_t now_ns);
/* Finds it or adds it, in the place of the oldest where the table is full. Either way it is kept. */
void *ibs_aging_obtain(struct ibs_aging_table *table, const void *key);
void ibs_aging_remove(struct ibs_aging_table *table, void *item);
/* Makes it the newest. */
void ibs_aging_touch(struct ibs_aging_table *table, void *item, int64_t now_ns);
/* The same where age only decides what makes room: it costs nothing until the table is half full. */
void ibs_aging_keep(struct ibs_aging_table *table, void *item);
/* When it was added or last touched. */
int64_t ibs_aging_time(const void *item);

/* Each is NULL where there is none. */
void *ibs_aging_oldest(const struct ibs_aging_table *table);
void *ibs_aging_newer(const struct ibs_aging_table *table, const void *item);
/* The oldest, if it has not been touched for `age_ns`. */
void *ibs_aging_expired(const struct ibs_aging_table *table, int64_t now_ns, int64_t age_ns);
/* A new array of pointers to the member at `offset` in each item. */
GPtrArray *ibs_aging_sorted(const struct ibs_aging_table *table, size_t offset, GCompareFunc compare);

static inline bool ibs_aging_is_full(const struct ibs_aging_table *table)
{
    return table->count == table->limit;
}

#endif
