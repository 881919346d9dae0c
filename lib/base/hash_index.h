/* Finds numbers by their hashes. The entries lie in small groups, whose tags are all compared at once, so that a search
 * hardly ever loops, and its branches can be predicted. */
#ifndef IBS_BASE_HASH_INDEX_H
#define IBS_BASE_HASH_INDEX_H

#include <stdbool.h>

#include "dissectors/bytes.h"

enum {
    IBS_GROUP_PLACES = 6,
    IBS_ENTRIES_PER_GROUP = 2 /* on average, at most: then one entry in 400 finds its group full */
};

#define IBS_GROUP_ONES UINT64_C(0x010101010101)
#define IBS_GROUP_TOP_BITS (IBS_GROUP_ONES << 7)
#define IBS_GROUP_PASSED (UINT64_C(1) << 8 * IBS_GROUP_PLACES)

struct ibs_index_group {
    /* A byte for each place, 0 while it is vacant. Above them, the count of entries that found this group full. */
    uint64_t tags;
    uint32_t numbers[IBS_GROUP_PLACES];
};

struct ibs_hash_index {
    struct ibs_index_group *groups; /* a power of two of them, all zeros at first */
    uint32_t mask;
};

IBS_INLINE struct ibs_index_group *ibs_index_group(const struct ibs_hash_index *index, uint32_t position)
{
    return &index->groups[position & index->mask];
}

IBS_INLINE uint64_t ibs_index_tag(uint32_t hash)
{
    return hash >> 24 | 0x80;
}

/* The places of a group that may hold this hash, each as the top bit of its byte. */
IBS_INLINE uint64_t ibs_group_matches(const struct ibs_index_group *group, uint32_t hash)
{
    uint64_t differences = (group->tags ^ ibs_index_tag(hash) * IBS_GROUP_ONES) & ~IBS_GROUP_TOP_BITS;
    return ~(differences + (IBS_GROUP_TOP_BITS - IBS_GROUP_ONES)) & group->tags & IBS_GROUP_TOP_BITS;
}

IBS_INLINE unsigned ibs_first_place(uint64_t places)
{
    return (unsigned)__builtin_ctzll(places) / 8;
}

/* Whether a search has to go on to the next group. */
IBS_INLINE bool ibs_group_was_passed(const struct ibs_index_group *group)
{
    return group->tags >= IBS_GROUP_PASSED;
}

IBS_INLINE void ibs_index_enter(struct ibs_hash_index *index, uint32_t hash, uint32_t number)
{
    for (uint32_t position = hash;; position++) {
        struct ibs_index_group *group = ibs_index_group(index, position);
        uint64_t vacant = ~group->tags & IBS_GROUP_TOP_BITS;
        if (__builtin_expect(vacant != 0, true)) {
            group->tags |= ibs_index_tag(hash) << 8 * ibs_first_place(vacant);
            group->numbers[ibs_first_place(vacant)] = number;
            return;
        }
        group->tags += IBS_GROUP_PASSED;
    }
}

/* The entry must be there. */
IBS_INLINE void ibs_index_leave(struct ibs_hash_index *index, uint32_t hash, uint32_t number)
{
    for (uint32_t position = hash;; position++) {
        struct ibs_index_group *group = ibs_index_group(index, position);
        for (uint64_t places = ibs_group_matches(group, hash); places; places &= places - 1) {
            if (group->numbers[ibs_first_place(places)] == number) {
                group->tags &= ~(UINT64_C(0xff) << 8 * ibs_first_place(places));
                return;
            }
        }
        group->tags -= IBS_GROUP_PASSED;
    }
}

/* The number that the hash most likely has, or 0. */
IBS_INLINE uint32_t ibs_index_guess(const struct ibs_hash_index *index, uint32_t hash)
{
    const struct ibs_index_group *group = ibs_index_group(index, hash);
    uint64_t places = ibs_group_matches(group, hash);
    return group->numbers[ibs_first_place(places | UINT64_C(1) << (8 * IBS_GROUP_PLACES - 1))] &
           -(uint32_t)(places != 0);
}

#endif
