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

void ibs_record_enter(struct ibs_record *record, const char *key)
{
    ibs_append(record->prefix, key);
    ibs_append_char(record->prefix, '.');
}

void ibs_record_enter_index(struct ibs_record *record, size_t index)
{
    ibs_append_decimal(record->prefix, index);
    ibs_append_char(record->prefix, '.');
}

void ibs_record_leave(struct ibs_record *record)
{
    const char *dot = memrchr(record->prefix->str, '.', record->prefix->len - 1);
    g_string_truncate(record->prefix, dot ? (gsize)(dot + 1 - record->prefix->str) : 0);
}

struct ibs_record_value *ibs_record_add(struct ibs_record *record, const char *key, const char *suffix)
{
    size_t length = record->prefix->len;
    ibs_append(record->prefix, key);
    ibs_append(record->prefix, suffix);
    char *name = g_string_chunk_insert(record->strings, record->prefix->str);
    g_string_truncate(record->prefix, length);

    guint index = record->values->len;
    g_hash_table_insert(record->indexes, name, GUINT_TO_POINTER(index + 1));
    g_array_append_vals(record->values, &(struct ibs_record_value){.name = name}, 1);
    return &g_array_index(record->values, struct ibs_record_value, index);
}

void ibs_record_add_number(struct ibs_record *record, const char *key, uint64_t number)
{
    struct ibs_record_value *value = ibs_record_add(record, key, "");
    value->is_number = true;
    value->value.number = number;
}

void ibs_record_add_text(struct ibs_record *record, const char *key, const char *suffix, const char *text)
{
    g_autoptr(GString) escaped = g_string_new(NULL);
    ibs_append_escaped(escaped, text, strlen(text));
    ibs_record_add(record, key, suffix)->text = g_string_chunk_insert(record->strings, escaped->str);
}

void ibs_record_add_frame(struct ibs_record *record, const char *key, ibs_frame_id frame)
{
    if (!frame)
        return;
    bool own = strcmp(key, "frame") == 0;
    ibs_record_add_number(record, key, ibs_frame_number(frame));
    ibs_record_add_text(record, own ? "file" : key, own ? "" : "_file", record->paths[ibs_frame_file(frame)]);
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

const char *ibs_record_text(struct ibs_record *record, const char *name)
{
    struct ibs_record_value *found = find(record, name);
    if (!found)
        return NULL;
    if (!found->text) {
        GString *text = g_string_truncate(record->scratch, 0);
        if (found->field)
            ibs_append_plain_value(text, found->field, &found->value);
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
