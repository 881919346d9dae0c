/* The gist of an attribute that has no words of its own: some of its fields, by name. */
#include "dissectors/mad/attributes.h"
#include "dissectors/mad/sa_records.h"
#include "lib/records/summary/mad.h"
#include "lib/records/summary/words.h"

enum {
    MOST_FIELDS = 8
};

static void say_field(GString *out, const struct ibs_item *item)
{
    ibs_say(out, item->key);
    if (item->field->traits & IBS_TRAIT_SECRET)
        return;
    const char *name = item->field->kind == IBS_KIND_ENUM ? ibs_item_label(item) : NULL;
    ibs_append_char(out, ' ');
    if (name)
        ibs_append(out, name);
    else if (item->field->kind == IBS_KIND_FLAGS)
        ibs_append_hex(out, item->value.number, 1);
    else
        ibs_append_value(out, item);
}

static bool is_zero(const struct ibs_field *field, const struct ibs_value *value)
{
    if (field->kind == IBS_KIND_GID)
        return !ibs_be64(value->bytes) && !ibs_be64(value->bytes + 8);
    return field->kind == IBS_KIND_TEXT ? value->size == 0 : value->number == 0;
}

static bool is_telling(const struct ibs_item *item)
{
    return !is_zero(item->field, &item->value) && !(item->field->traits & IBS_TRAIT_SECRET) &&
           !g_str_has_suffix(item->key, "_selector");
}

static void say_first_fields(GString *out, const struct ibs_item *header)
{
    uint32_t said = 0;
    for (struct ibs_item item = ibs_items_in(header); said < MOST_FIELDS && ibs_next_item(&item);) {
        if (item.shape == IBS_SHAPE_HEADER) {
            ibs_say_attribute(out, &item.header);
        } else if (is_telling(&item)) {
            say_field(out, &item);
            said++;
        }
    }
}

/* Every counter that is not zero: a missing one would hide the error that the reader looks for. */
static void say_counters(GString *out, const struct ibs_item *header)
{
    size_t start = out->len;
    for (struct ibs_item item = ibs_items_in(header); ibs_next_item(&item);)
        if (item.field->kind == IBS_KIND_COUNTER && item.value.number)
            say_field(out, &item);
    if (out->len == start)
        ibs_say(out, "all counters zero");
}

static bool holds_counters(const struct ibs_header *header)
{
    const struct ibs_layout *layout = header->layout;
    return ibs_header_class(header) == IBS_CLASS_PERF &&
           layout->fields[layout->field_count - 1].kind == IBS_KIND_COUNTER;
}

/* Words of its own come from accessors, which need every byte. */
static bool say_in_own_words(GString *out, const struct ibs_header *header)
{
    if (header->layout == &ibs_notice_layout && header->size >= IBS_SMP_NOTICE_SIZE) {
        ibs_append_char(out, ' ');
        ibs_append_notice(out, header);
        return true;
    }
    if (header->size < header->layout->size)
        return ibs_say_cm_message(out, header);
    if (header->layout == &ibs_inform_info_layout) {
        ibs_say_subscription(out, header->bytes);
        return true;
    }
    return ibs_say_subnet_attribute(out, header) || ibs_say_cm_message(out, header) ||
           ibs_say_nvidia_attribute(out, header);
}

void ibs_say_attribute(GString *out, const struct ibs_header *attribute)
{
    if (say_in_own_words(out, attribute))
        return;
    struct ibs_item header = ibs_header_item(attribute, IBS_REDACT_SECRETS);
    if (!holds_counters(attribute))
        say_first_fields(out, &header);
    else if (ibs_mad_method(attribute->mad) == IBS_METHOD_SET)
        ibs_say(out, "clear counters");
    else
        say_counters(out, &header);
}

static bool say_named_field(GString *out, const struct ibs_item *header, const char *name)
{
    for (struct ibs_item item = ibs_items_in(header); ibs_next_item(&item);) {
        if (item.shape == IBS_SHAPE_HEADER) {
            if (say_named_field(out, &item, name))
                return true;
        } else if (strcmp(item.key, name) == 0) {
            say_field(out, &item);
            return true;
        }
    }
    return false;
}

void ibs_say_components(GString *out, const struct ibs_header *query)
{
    uint64_t mask = ibs_sa_component_mask(query->mad + IBS_SA_OFFSET);
    const struct ibs_name *names = ibs_find_attribute(IBS_CLASS_SA, ibs_mad_attribute_id(query->mad))->components;
    struct ibs_item header = ibs_header_item(query, IBS_REDACT_SECRETS);
    uint32_t said = 0;
    for (const struct ibs_name *flag = ibs_next_flag(names, mask); flag; flag = ibs_next_flag(flag + 1, mask)) {
        if (said == MOST_FIELDS) {
            ibs_say(out, "...");
            return;
        }
        /* A PathRecord's service ID is one field with two bits. */
        bool is_service_id = strcmp(flag->name, "service_id_56lsb") == 0 && query->layout == &ibs_path_record_layout;
        said += say_named_field(out, &header, is_service_id ? "service_id" : flag->name);
    }
}
