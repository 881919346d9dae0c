/* Finds fields in a sample the way that the commands do: through ibs_mad_headers() and the tables. */
#include "tests/conformance/sample.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "dissectors/mad/mad.h"

void *sample_fill(struct sample *sample, uint8_t mgmt_class, uint16_t attribute_id)
{
    uint8_t *mad = sample->mad;
    for (size_t i = 0; i < sizeof sample->mad; i++)
        mad[i] = (uint8_t)g_rand_int(sample->random);
    /* By offset, so that a wrong table cannot agree with itself. */
    mad[1] = mgmt_class;
    mad[3] = 0x81;
    mad[4] = mad[5] = 0;
    mad[16] = attribute_id >> 8;
    mad[17] = attribute_id & 0xFF;
    mad[26] &= ~1;
    return mad;
}

void sample_at(struct sample *sample, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(sample->place, sizeof sample->place, format, arguments);
    va_end(arguments);
}

static bool step_into(struct ibs_header *header, char *step)
{
    char *bracket = strchr(step, '[');
    uint32_t index = bracket ? g_ascii_strtoull(bracket + 1, NULL, 10) : 0;
    if (bracket)
        *bracket = '\0';
    const struct ibs_field *field = ibs_layout_field(header->layout, step);
    struct ibs_header outer = *header;
    struct ibs_value value;
    if (!field || !ibs_field_read(field, &outer, &value) || !ibs_field_open(field, &outer, &value, header))
        return false;
    struct ibs_header list = *header;
    return list.stride ? ibs_header_record(&list, index, header) : index == 0;
}

static bool find_header(const struct sample *sample, struct ibs_header *header)
{
    struct ibs_header headers[IBS_MAD_MAX_HEADERS];
    size_t count = ibs_mad_headers(sample->mad, sizeof sample->mad, headers, IBS_MAD_MAX_HEADERS);
    g_auto(GStrv) steps = g_strsplit(sample->place, ".", 0);
    size_t i = 0;
    while (i < count && strcmp(headers[i].layout->name, steps[0]) != 0)
        i++;
    if (i == count)
        return false;
    *header = headers[i];
    for (char **step = steps + 1; *step; step++)
        if (!step_into(header, *step))
            return false;
    return true;
}

static const struct ibs_field *read_field(struct sample *sample, const char *name, struct ibs_value *value)
{
    struct ibs_header header;
    const struct ibs_field *field = find_header(sample, &header) ? ibs_layout_field(header.layout, name) : NULL;
    if (field && ibs_field_read(field, &header, value))
        return field;
    printf("%s.%s is absent\n", sample->place, name);
    sample->mismatches++;
    return NULL;
}

static void count(struct sample *sample, const struct ibs_field *field, bool same)
{
    g_hash_table_add(sample->compared, (gpointer)field);
    sample->comparisons++;
    sample->mismatches += !same;
}

uint32_t sample_width(struct sample *sample, const char *field)
{
    struct ibs_value value;
    const struct ibs_field *found = read_field(sample, field, &value);
    return found ? found->at.width : 0;
}

void same_number(struct sample *sample, const char *field, uint64_t expected)
{
    struct ibs_value value;
    const struct ibs_field *found = read_field(sample, field, &value);
    if (!found)
        return;
    if (value.number != expected)
        printf("%s.%s is %#" PRIx64 ", not %#" PRIx64 "\n", sample->place, field, value.number, expected);
    count(sample, found, value.number == expected);
}

void same_nth(struct sample *sample, const char *stem, unsigned index, uint64_t expected)
{
    g_autofree char *name = g_strdup_printf("%s%u", stem, index);
    same_number(sample, name, expected);
}

void same_bytes(struct sample *sample, const char *field, const void *expected)
{
    struct ibs_value value;
    const struct ibs_field *found = read_field(sample, field, &value);
    if (!found)
        return;
    bool same = memcmp(value.bytes, expected, found->at.width / 8) == 0;
    if (!same)
        printf("%s.%s has other bytes\n", sample->place, field);
    count(sample, found, same);
}
