/* The VCRC: polynomial 0x100B, reflected. No common library has it. */
#include "lib/analysis/digest/crc.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum {
    REFLECTED_POLYNOMIAL = 0xD008,
    LANE = 16,
    STRIDE = 4 * LANE
};

static uint16_t times_x(uint16_t remainder)
{
    return (uint16_t)(remainder >> 1 ^ (remainder & 1 ? REFLECTED_POLYNOMIAL : 0));
}

/* x to that power, modulo the polynomial, as a reflected 64-bit number. */
static uint64_t power_of_x(unsigned exponent)
{
    uint16_t remainder = 0x8000;
    while (exponent--)
        remainder = times_x(remainder);
    return (uint64_t)remainder << 48;
}

/* A product of reflected numbers comes out one place on, hence the exponents less one. */
static void set_fold(uint64_t multipliers[2], unsigned bytes)
{
    multipliers[0] = power_of_x(bytes * 8 + 63);
    multipliers[1] = power_of_x(bytes * 8 - 1);
}

void ibs_vcrc_init(struct ibs_vcrc_tables *tables)
{
    for (unsigned byte = 0; byte < 256; byte++) {
        uint16_t remainder = (uint16_t)byte;
        for (size_t slice = 0; slice < IBS_COUNT(tables->slices); slice++) {
            for (int bit = 0; bit < 8; bit++)
                remainder = times_x(remainder);
            tables->slices[slice][byte] = remainder;
        }
    }
    set_fold(tables->fold_16, LANE);
    set_fold(tables->fold_64, STRIDE);
#ifdef __x86_64__
    tables->has_carryless_multiply = __builtin_cpu_supports("pclmul");
#else
    tables->has_carryless_multiply = false;
#endif
}

static uint16_t update_by_table(const struct ibs_vcrc_tables *tables, uint16_t crc, const uint8_t *bytes, size_t size)
{
    for (; size >= 8; bytes += 8, size -= 8) {
        uint64_t word = ibs_le64(bytes) ^ crc;
        crc = 0;
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++)
            crc ^= tables->slices[7 - i][word >> 8 * i & 0xFF];
    }
    while (size--)
        crc = (uint16_t)(crc >> 8 ^ tables->slices[0][(crc ^ *bytes++) & 0xFF]);
    return crc;
}

#ifdef __x86_64__
#define CARRYLESS __attribute__((target("pclmul")))

CARRYLESS static inline __m128i load(const void *bytes)
{
    return _mm_loadu_si128(bytes);
}

CARRYLESS static inline __m128i fold(__m128i lane, __m128i multipliers, __m128i onto)
{
    __m128i low = _mm_clmulepi64_si128(lane, multipliers, 0x00);
    __m128i high = _mm_clmulepi64_si128(lane, multipliers, 0x11);
    return _mm_xor_si128(_mm_xor_si128(low, onto), high);
}

/* Folds at least STRIDE bytes into 16 that leave the same remainder. */
CARRYLESS static uint16_t update_by_folding(const struct ibs_vcrc_tables *tables, uint16_t crc, const uint8_t *bytes,
                                            size_t size)
{
    __m128i far = load(tables->fold_64);
    __m128i near = load(tables->fold_16);
    __m128i a = _mm_xor_si128(load(bytes), _mm_cvtsi32_si128(crc));
    __m128i b = load(bytes + 16);
    __m128i c = load(bytes + 32);
    __m128i d = load(bytes + 48);
    size_t at = STRIDE;
    for (; at + STRIDE <= size; at += STRIDE) {
        a = fold(a, far, load(bytes + at));
        b = fold(b, far, load(bytes + at + 16));
        c = fold(c, far, load(bytes + at + 32));
        d = fold(d, far, load(bytes + at + 48));
    }
    a = fold(fold(fold(a, near, b), near, c), near, d);
    for (; at + LANE <= size; at += LANE)
        a = fold(a, near, load(bytes + at));

    uint8_t folded[LANE];
    _mm_storeu_si128((void *)folded, a);
    return update_by_table(tables, update_by_table(tables, 0, folded, LANE), bytes + at, size - at);
}
#endif

uint16_t ibs_vcrc(const struct ibs_vcrc_tables *tables, const uint8_t *bytes, size_t size)
{
#ifdef __x86_64__
    if (tables->has_carryless_multiply && size >= STRIDE)
        return (uint16_t)~update_by_folding(tables, UINT16_MAX, bytes, size);
#endif
    return (uint16_t)~update_by_table(tables, UINT16_MAX, bytes, size);
}
