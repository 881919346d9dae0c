/* Hashing for tables whose keys come from the wire. A secret seed keeps a capture from choosing its collisions. */
#ifndef IBS_BASE_HASH_H
#define IBS_BASE_HASH_H

#include <glib.h>
#include <string.h>

#include "dissectors/bytes.h"

static inline uint64_t ibs_hash_seed(void)
{
    return (uint64_t)g_random_int() << 32 | g_random_int();
}

/* The top bits of the result are the best. */
IBS_INLINE uint64_t ibs_hash_word(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return (hash ^ hash >> 32) * UINT64_C(0xD6E8FEB86659FD93);
}

static inline uint64_t ibs_hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    const uint8_t *at = bytes;
    for (; size >= sizeof hash; at += sizeof hash, size -= sizeof hash)
        hash = ibs_hash_word(hash, ibs_le64(at));
    uint64_t rest = size;
    while (size--)
        rest = rest << 8 | *at++;
    return ibs_hash_word(hash, rest);
}

#endif
