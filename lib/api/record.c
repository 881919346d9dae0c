/* Keeps a record's values, and finds them by name. */
#include "lib/api/filling.h"

#include "lib/records/value.h"

enum {
    STRING_BLOCK = 4096
};

void ibs_record_init(struct ibs_record *record, const char *const *paths)
{
    *record = (struct ibs_record){
        .values = g_array_new(FALSE, TRUE, sizeof(struct ibs_record_value)),
        .indexes = g_hash_table_new(g_str_hash, g_str_equal),
        .strings = g_string_chunk_new(STRING_BLOCK),
        .prefix = g_string_new(NULL),
        .scratch = g_string_new(NULL),
        .paths = paths,
    };
}

void ibs_record_clear(struct ibs_record *record)
{
    g_array_unref(record->values);
    g_hash_table_unref(record->indexes);
    g_string_chunk_free(record->strings);
    g_string_free(record->prefix, TRUE);
    g_string_free(record->scratch, TRUE);
}

void ibs_record_reset(struct ibs_record *record)
{
    record->packet = NULL;
    if (record->values->len == 0)
        return;
    g_array_set_size(record->values, 0);
    g_hash_table_remove_all(record->indexes);
    g_string_chunk_clear(record->strings);
}

static struct ibs_record_value *find(struct ibs_record *record, const char *name)
{
    if (!record)
        return NULL;
    ibs_record_list_packet(record, name);
    guint position = GPOINTER_TO_UINT(g_hash_table_lookup(record->indexes, name));
    return position ? &g_array_index(record->values, struct ibs_record_value, position - 1) : NULL;
}

bool ibs_record_number(struct ibs_record *record, const char *name, uint64_t *value)
{
    const struct ibs_record_value *found = find(record, name);
    if (!found || !found->is_number)
        return false;
    *value = found->value.number;
    return true;
}

bool ibs_record_real(struct ibs_record *record, const char *name, double *value)
{
    const struct ibs_record_value *found = find(record, name);
    if (!found || !(found->is_real || found->is_number))
        return false;
    bool is_signed = found->field && found->field->kind == IBS_KIND_DURATION;
    *value = found->is_real ? found->real
             : is_signed    ? (double)(int64_t)found->value.number
                            : (double)found->value.number;
    return true;
}

const char *ibs_record_text(struct ibs_record *record, const char *name)
{
    struct ibs_record_value *found = find(record, name);
    if (!found)
        return NULL;
    if (!found->text) {
        GString *text = g_string_truncate(record->scratch, 0);
        if (found->field)
            ibs_append_plain_value(text, found->field, &found->value);
        else if (found->is_real)
            ibs_append_real(text, found->real);
        else if (found->is_bytes)
            ibs_append_hex_bytes(text, found->value.bytes, found->value.size);
        else
            ibs_append_decimal(text, found->value.number);
        found->text = g_string_chunk_insert(record->strings, text->str);
    }
    return found->text;
}

const uint8_t *ibs_record_bytes(struct ibs_record *record, const char *name, size_t *size)
{
    const struct ibs_record_value *found = find(record, name);
    if (!found || !found->is_bytes)
        return NULL;
    *size = found->value.size;
    return found->value.bytes;
}

const char *ibs_record_name(struct ibs_record *record, size_t index)
{
    if (!record)
        return NULL;
    ibs_record_list_packet(record, NULL);
    return index < record->values->len ? g_array_index(record->values, struct ibs_record_value, index).name : NULL;
}
