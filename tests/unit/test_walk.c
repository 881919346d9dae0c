/* The walk over a header's fields: flags past the 32 of a number, and secrets at any depth. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "dissectors/mad/sa_records.h"
#include "lib/records/record_json.h"

static bool read_header(const void *header, struct ibs_cell *cell)
{
    cell->header = *(const struct ibs_header *)header;
    return true;
}

static char *json_of(const struct ibs_header *header, enum ibs_secrets secrets)
{
    static const struct ibs_column columns[] = {{"it", IBS_UNIT_HEADER, .read = read_header}, {0}};
    struct ibs_json json = {.text = g_string_new(NULL)};
    ibs_json_record_members(&json, &(struct ibs_schema){columns, .secrets = secrets}, header);
    return g_string_free(json.text, FALSE);
}

static bool read_set(G_GNUC_UNUSED const struct ibs_header *header, struct ibs_value *value)
{
    static const uint32_t words[] = {0x80000002, 0, 0x21};
    *value = (struct ibs_value){words[0], (const uint8_t *)words, sizeof words};
    return true;
}

static void a_set_of_flags_has_no_ceiling(void **state)
{
    enum {
        FLAGS = 70
    };
    char labels[FLAGS][4];
    struct ibs_name names[FLAGS + 1] = {0};
    for (int i = 0; i < FLAGS; i++) {
        g_snprintf(labels[i], sizeof labels[i], "%d", i);
        names[i].name = labels[i];
    }
    const struct ibs_field field = {"set", .kind = IBS_KIND_FLAGS, .traits = IBS_TRAIT_FLAG_SET, .names = names,
                                    .compute = read_set};
    const struct ibs_layout layout = {"test", .fields = &field, .field_count = 1};
    g_autofree char *json = json_of(&(struct ibs_header){&layout, .bytes = (const uint8_t *)""}, IBS_SHOW_SECRETS);
    assert_string_equal(json, "\"it\":{\"set\":2147483650,\"set_flags\":[\"1\",\"31\",\"64\",\"69\"]}");
}

static void a_secret_in_a_group_in_a_table_is_redacted(void **state)
{
    enum {
        M_KEY_AT = 4 /* a PortInfoRecord's PortInfo follows its LID, port and options */
    };
    uint8_t bytes[ibs_port_info_record_size] = {[M_KEY_AT] = 0xAB};
    const struct ibs_header table = {&ibs_port_info_record_layout, bytes, sizeof bytes, .stride = sizeof bytes};
    g_autofree char *shown = json_of(&table, IBS_SHOW_SECRETS);
    g_autofree char *hidden = json_of(&table, IBS_REDACT_SECRETS);
    assert_non_null(strstr(shown, "\"m_key\":\"0xab00000000000000\""));
    assert_non_null(strstr(hidden, "\"m_key\":\"redacted\""));
    assert_null(strstr(hidden, "0xab"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_set_of_flags_has_no_ceiling),
        cmocka_unit_test(a_secret_in_a_group_in_a_table_is_redacted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
