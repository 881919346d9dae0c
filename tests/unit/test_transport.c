/* The opcode table, the RNR timer codes and the VCRC, against their definitions. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <glib.h>

#include "dissectors/opcode.h"
#include "dissectors/transport.h"
#include "lib/analysis/digest/crc.h"

static void extension_headers_lie_where_linux_puts_them(void **state)
{
    static const struct {
        uint8_t opcode;
        uint8_t extension;
        uint8_t offset, header_size;
    } cases[] = {
        {0x03, IBS_IMMDT, 12, 4},       {0x0B, IBS_IMMDT, 28, 20}, {0x12, IBS_ATOMIC_ACK_ETH, 16, 12},
        {0x14, IBS_ATOMIC_ETH, 12, 28}, {0x17, IBS_IETH, 12, 4},   {0x1C, IBS_RETH, 16, 20},
        {0x1D, IBS_RETH, 12, 16},       {0x2B, IBS_IMMDT, 28, 20}, {0x65, IBS_IMMDT, 20, 12},
        {0xAB, IBS_RETH, 16, 24},       {0xB1, IBS_AETH, 12, 4},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_int_equal(ibs_opcodes[cases[i].opcode].offsets[cases[i].extension], cases[i].offset);
        assert_int_equal(ibs_opcodes[cases[i].opcode].header_size, cases[i].header_size);
    }
}

static void services_have_only_their_own_operations(void **state)
{
    assert_int_not_equal(ibs_opcodes[0x0C].traits, 0); /* RC's READ, which UC lacks at 0x2C */
    assert_non_null(ibs_name_of(ibs_opcode_names, 0x0C));
    const uint8_t undefined[] = {0x15, 0x18, 0x2C, 0x31, 0x5C, 0x60, 0x6A, 0x82, 0xE0};
    for (size_t i = 0; i < sizeof undefined; i++) {
        assert_int_equal(ibs_opcodes[undefined[i]].traits, 0);
        assert_null(ibs_name_of(ibs_opcode_names, undefined[i]));
    }
}

/* In microseconds, as Linux lists them in enum ib_rnr_timeout. */
static void rnr_codes_give_their_times(void **state)
{
    const uint64_t times[32] = {655360, 10,    20,    30,    40,    60,     80,     120,    160,    240,   320,
                                480,    640,   960,   1280,  1920,  2560,   3840,   5120,   7680,   10240, 15360,
                                20480,  30720, 40960, 61440, 81920, 122880, 163840, 245760, 327680, 491520};
    for (uint32_t code = 0; code < G_N_ELEMENTS(times); code++)
        assert_int_equal(ibs_rnr_timer_ns(code), times[code] * 1000);
}

static uint16_t vcrc_bit_by_bit(const uint8_t *bytes, size_t size)
{
    uint16_t crc = 0xFFFF;
    for (size_t bit = 0; bit < size * 8; bit++)
        crc = crc >> 1 ^ ((crc ^ bytes[bit / 8] >> bit % 8) & 1 ? 0xD008 : 0);
    return ~crc;
}

static void vcrc_is_right_at_every_length_with_and_without_vector_code(void **state)
{
    static struct ibs_vcrc_tables tables;
    uint8_t bytes[400];
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)g_rand_int(random);
    ibs_vcrc_init(&tables);
    for (int pass = 0; pass < 2; pass++, tables.has_carryless_multiply = false)
        for (size_t size = 0; size < sizeof bytes; size++)
            assert_int_equal(ibs_vcrc(&tables, bytes + 1, size), vcrc_bit_by_bit(bytes + 1, size));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(extension_headers_lie_where_linux_puts_them),
        cmocka_unit_test(services_have_only_their_own_operations),
        cmocka_unit_test(rnr_codes_give_their_times),
        cmocka_unit_test(vcrc_is_right_at_every_length_with_and_without_vector_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
