/* The gist of an attribute that has no words of its own: some of its fields, by name. */
#include "dissectors/mad/attributes.h"
#include "dissectors/mad/sa_records.h"
#include "lib/records/summary/mad.h"
#include "lib/records/summary/words.h"

enum {
    MOST_FIELDS = 8
};

static void say_field(GString *out, const struct ibs_field *field, const struct ibs_header *header,
                      const struct ibs_value *value)
{
    ibs_say(out, field->name);
    if (field->traits & IBS_TRAIT_SECRET)
        return;
    const char *name = field->kind == IBS_KIND_ENUM ? ibs_name_of(ibs_field_names(field, header), value->number) : NULL;
    ibs_append_char(out, ' ');
    if (name)
        ibs_append(out, name);
    else if (field->kind == IBS_KIND_FLAGS)
        ibs_append_hex(out, value->number, 1);
    else
        ibs_append_value(out, field, header, value);
}

static bool is_zero(const struct ibs_field *field, const struct ibs_value *value)
{
    if (field->kind == IBS_KIND_GID)
        return !ibs_be64(value->bytes) && !ibs_be64(value->bytes + 8);
    return field->kind == IBS_KIND_TEXT ? value->size == 0 : value->number == 0;
}

static bool is_telling(const struct ibs_field *field, const struct ibs_value *value)
{
    return !is_zero(field, value) && !(field->traits & IBS_TRAIT_SECRET) && !g_str_has_suffix(field->name, "_selector");
}

/* NOLINTBEGIN(misc-no-recursion): as deep as the layouts nest, whatever the input. */
static void say_first_fields(GString *out, const struct ibs_header *header)
{
    uint32_t said = 0;
    for (size_t i = 0; i < header->layout->field_count && said < MOST_FIELDS; i++) {
        const struct ibs_field *field = &header->layout->fields[i];
        struct ibs_value value;
        struct ibs_header inner;
        if (field->kind == IBS_KIND_GROUP && ibs_field_inner(field, header, 0, &inner)) {
            ibs_say_attribute(out, &inner);
        } else if (ibs_field_read(field, header, &value) && is_telling(field, &value)) {
            say_field(out, field, header, &value);
            said++;
        }
    }
}

/* Every counter that is not zero: a missing one would hide the error that the reader looks for. */
static void say_counters(GString *out, const struct ibs_header *header)
{
    size_t start = out->len;
    for (size_t i = 0; i < header->layout->field_count; i++) {
        const struct ibs_field *field = &header->layout->fields[i];
        struct ibs_value value;
        if (field->kind == IBS_KIND_COUNTER && ibs_field_read(field, header, &value) && value.number)
            say_field(out, field, header, &value);
    }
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
    return ibs_say_subnet_attribute(out, header) || ibs_say_cm_message(out, header);
}

void ibs_say_attribute(GString *out, const struct ibs_header *attribute)
{
    if (say_in_own_words(out, attribute))
        return;
    if (!holds_counters(attribute))
        say_first_fields(out, attribute);
    else if (ibs_mad_method(attribute->mad) == IBS_METHOD_SET)
        ibs_say(out, "clear counters");
    else
        say_counters(out, attribute);
}

static bool say_named_field(GString *out, const struct ibs_header *header, const char *name)
{
    for (size_t i = 0; i < header->layout->field_count; i++) {
        const struct ibs_field *field = &header->layout->fields[i];
        struct ibs_value value;
        struct ibs_header inner;
        if (field->kind == IBS_KIND_GROUP) {
            if (ibs_field_inner(field, header, 0, &inner) && say_named_field(out, &inner, name))
                return true;
        } else if (strcmp(field->name, name) == 0 && ibs_field_read(field, header, &value)) {
            say_field(out, field, header, &value);
            return true;
        }
    }
    return false;
}
/* NOLINTEND(misc-no-recursion) */

void ibs_say_components(GString *out, const struct ibs_header *query)
{
    uint64_t mask = ibs_sa_component_mask(query->mad + IBS_SA_OFFSET);
    const struct ibs_name *names = ibs_find_attribute(IBS_CLASS_SA, ibs_mad_attribute_id(query->mad))->components;
    uint32_t said = 0;
    for (const struct ibs_name *flag = ibs_next_flag(names, mask); flag; flag = ibs_next_flag(flag + 1, mask)) {
        if (said == MOST_FIELDS) {
            ibs_say(out, "...");
            return;
        }
        /* A PathRecord's service ID is one field with two bits. */
        bool is_service_id = strcmp(flag->name, "service_id_56lsb") == 0 && query->layout == &ibs_path_record_layout;
        said += say_named_field(out, query, is_service_id ? "service_id" : flag->name);
    }
}
