/* Chooses the text of a value by its field's kind and traits. */
#include "lib/records/value.h"

enum {
    WORD_SIZE = 4,
    EXACT_BYTES_BELOW = 100000
};

void ibs_append_flags(GString *text, const struct ibs_item *item, const char *separator)
{
    for (const struct ibs_name *flag = ibs_item_flag(item, NULL); flag;) {
        ibs_append(text, flag->name);
        flag = ibs_item_flag(item, flag);
        if (flag)
            ibs_append(text, separator);
    }
}

void ibs_append_real(GString *text, double value)
{
    char form[G_ASCII_DTOSTR_BUF_SIZE];
    ibs_append(text, g_ascii_formatd(form, sizeof form, "%.12g", value));
}

static void append_path(GString *text, const struct ibs_value *value)
{
    for (uint32_t i = 0; i < value->size; i++) {
        if (i > 0)
            ibs_append_char(text, ',');
        ibs_append_decimal(text, value->bytes[i]);
    }
}

void ibs_append_plain_value(GString *text, const struct ibs_field *field, const struct ibs_value *value)
{
    switch (field->kind) {
    case IBS_KIND_HEX64:
    case IBS_KIND_FLAGS64:
        ibs_append_hex(text, value->number, 16);
        break;
    case IBS_KIND_GID:
        ibs_append_gid(text, value->bytes);
        break;
    case IBS_KIND_IPV4:
        ibs_append_ipv4(text, value->bytes);
        break;
    case IBS_KIND_MAC:
        ibs_append_mac(text, value->bytes);
        break;
    case IBS_KIND_TEXT:
        ibs_append_escaped(text, value->bytes, value->size);
        break;
    case IBS_KIND_BYTES:
    case IBS_KIND_GROUP:
    case IBS_KIND_LIST:
        ibs_append_hex_bytes(text, value->bytes, value->size);
        break;
    case IBS_KIND_PATH:
        append_path(text, value);
        break;
    case IBS_KIND_MARK:
        ibs_append(text, "true");
        break;
    case IBS_KIND_FRAME:
        ibs_append_decimal(text, ibs_frame_number(value->number));
        break;
    case IBS_KIND_DURATION:
        ibs_append_signed(text, (int64_t)value->number);
        break;
    default:
        ibs_append_decimal(text, value->number);
    }
}

static void append_words_as_bytes(GString *text, uint64_t words)
{
    ibs_append(text, " (");
    if (words > UINT64_MAX / WORD_SIZE) {
        g_string_append_printf(text, "%.1f EiB", (double)words * WORD_SIZE / 0x1p60);
    } else {
        ibs_append_count(text, words * WORD_SIZE, "byte");
        if (words * WORD_SIZE >= EXACT_BYTES_BELOW) {
            ibs_append(text, ", ");
            ibs_append_byte_count(text, words * WORD_SIZE);
        }
    }
    ibs_append_char(text, ')');
}

static void append_remark(GString *text, const struct ibs_field *field, const struct ibs_value *value)
{
    if (field->traits & IBS_TRAIT_WORDS)
        append_words_as_bytes(text, value->number);
    if (field->traits & IBS_TRAIT_SATURATES && field->at.width && value->number == UINT64_MAX >> (64 - field->at.width))
        ibs_append(text, " (stuck at its maximum)");
}

static void append_names(GString *text, const struct ibs_item *item)
{
    const char *name = item->field->kind == IBS_KIND_ENUM ? ibs_item_label(item) : NULL;
    if (!name && !(ibs_field_has_flags(item->field) && ibs_item_flag(item, NULL)))
        return;
    ibs_append(text, " (");
    if (name)
        ibs_append(text, name);
    else
        ibs_append_flags(text, item, ", ");
    ibs_append_char(text, ')');
}

/* Reserved and private areas are mostly zeros, which would fill the screen. */
static void append_bytes(GString *text, const struct ibs_value *value)
{
    enum {
        LONG_RUN = 8
    };
    uint32_t used = value->size;
    while (used > 0 && value->bytes[used - 1] == 0)
        used--;
    if (value->size - used <= LONG_RUN)
        used = value->size;
    ibs_append_hex_bytes(text, value->bytes, used);
    if (used < value->size) {
        ibs_append(text, used ? " and " : "");
        ibs_append_count(text, value->size - used, "zero byte");
    }
}

void ibs_append_value(GString *text, const struct ibs_item *item)
{
    const struct ibs_field *field = item->field;
    const struct ibs_value *value = &item->value;
    switch (field->kind) {
    case IBS_KIND_HEX:
    case IBS_KIND_FLAGS:
        ibs_append_hex(text, value->number, (field->at.width + 3) / 4);
        break;
    case IBS_KIND_TEXT:
        ibs_append_char(text, '"');
        ibs_append_plain_value(text, field, value);
        ibs_append_char(text, '"');
        break;
    case IBS_KIND_BYTES:
        append_bytes(text, value);
        break;
    case IBS_KIND_DURATION:
        ibs_append_duration(text, (int64_t)value->number);
        break;
    default:
        ibs_append_plain_value(text, field, value);
    }
    append_names(text, item);
    append_remark(text, field, value);
}
