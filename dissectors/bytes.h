/* Unaligned reads in a stated byte order. The caller has checked the length. */
#ifndef IBS_DISSECTORS_BYTES_H
#define IBS_DISSECTORS_BYTES_H

#include <stdint.h>

#define IBS_INLINE static inline __attribute__((always_inline, unused))
#define IBS_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Constant expressions, for constants in network order. Each is its own inverse. */
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define IBS_HTON16(value) ((uint16_t)(value))
#define IBS_HTON32(value) ((uint32_t)(value))
#define IBS_HTON64(value) ((uint64_t)(value))
#else
#define IBS_HTON16(value) __builtin_bswap16(value)
#define IBS_HTON32(value) __builtin_bswap32(value)
#define IBS_HTON64(value) __builtin_bswap64(value)
#endif
#define IBS_NTOH16 IBS_HTON16
#define IBS_NTOH32 IBS_HTON32
#define IBS_NTOH64 IBS_HTON64

IBS_INLINE uint16_t ibs_be16(const uint8_t *at)
{
    uint16_t value;
    __builtin_memcpy(&value, at, sizeof value);
    return IBS_NTOH16(value);
}

IBS_INLINE uint32_t ibs_be32(const uint8_t *at)
{
    uint32_t value;
    __builtin_memcpy(&value, at, sizeof value);
    return IBS_NTOH32(value);
}

IBS_INLINE uint64_t ibs_be64(const uint8_t *at)
{
    uint64_t value;
    __builtin_memcpy(&value, at, sizeof value);
    return IBS_NTOH64(value);
}

IBS_INLINE uint16_t ibs_le16(const uint8_t *at)
{
    return __builtin_bswap16(ibs_be16(at));
}

IBS_INLINE uint32_t ibs_le32(const uint8_t *at)
{
    return __builtin_bswap32(ibs_be32(at));
}

IBS_INLINE uint64_t ibs_le64(const uint8_t *at)
{
    return __builtin_bswap64(ibs_be64(at));
}

/* `width` bits from bit `first`, bit 0 being the top of byte 0. They lie within eight bytes, and none after them is
 * read. */
IBS_INLINE uint64_t ibs_read_bits(const uint8_t *bytes, uint32_t first, uint32_t width)
{
    const uint8_t *at = bytes + first / 8;
    uint32_t end = first % 8 + width;
    uint32_t span = (end + 7) / 8;
    uint64_t value = 0;
    if (span == 2)
        value = ibs_be16(at);
    else if (span == 3 && first / 8 % 4 == 1) /* as QPNs and PSNs are: the end of a word */
        value = ibs_be32(at - 1) & 0xFFFFFF;
    else if (span == 3)
        value = (uint32_t)at[0] << 16 | ibs_be16(at + 1);
    else if (span == 4)
        value = ibs_be32(at);
    else if (span == 8)
        value = ibs_be64(at);
    else
        for (uint32_t i = 0; i < span; i++)
            value = value << 8 | at[i];
    value >>= span * 8 - end;
    return width < 64 ? value & ((UINT64_C(1) << width) - 1) : value;
}

/* The inverse of ibs_read_bits(). */
static inline void ibs_write_bits(uint8_t *bytes, uint32_t first, uint32_t width, uint64_t value)
{
    for (uint32_t bit = first + width; bit-- > first; value >>= 1) {
        uint8_t mask = (uint8_t)(0x80U >> bit % 8);
        bytes[bit / 8] = (uint8_t)(value & 1 ? bytes[bit / 8] | mask : bytes[bit / 8] & ~mask);
    }
}

#endif
