/* Fields as data. One row declares a field for the C accessors, text, JSON, Lua, the manual and Wireshark.
 *
 *     #define IBS_AETH_FIELDS(WIRE, DERIVED) \
 *         WIRE(aeth, syndrome, IBS_BYTES(0, 1), HEX, "Syndrome") \
 *         DERIVED(aeth, nak_code, IBS_BITS(0, 3, 5), ENUM, "NAK code", .names = nak_codes, .present = is_nak)
 *     IBS_DECLARE_LAYOUT(aeth, 4, IBS_AETH_FIELDS);                  in a header
 *     IBS_DEFINE_LAYOUT(aeth, "aeth", "ACK header", IBS_AETH_FIELDS); in its source file
 *
 * That gives ibs_aeth_layout, ibs_aeth_size, and for each WIRE row ibs_aeth_syndrome(bytes) and, for a number,
 * ibs_aeth_set_syndrome(bytes, value). WIRE rows do not overlap. A DERIVED row is another view of bits that a WIRE
 * row holds, or is computed, and has no accessor. After the label come any other members of struct ibs_field. */
#ifndef IBS_DISSECTORS_FIELD_H
#define IBS_DISSECTORS_FIELD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "dissectors/bytes.h"

enum ibs_kind {
    IBS_KIND_NUMBER,   /* up to 32 bits, shown in decimal */
    IBS_KIND_HEX,      /* up to 32 bits, shown in hexadecimal */
    IBS_KIND_BIT,      /* 0 or 1 */
    IBS_KIND_ENUM,     /* up to 32 bits, with a name for each value */
    IBS_KIND_FLAGS,    /* up to 32 bits, with a name for each bit; a name's value is that bit's mask */
    IBS_KIND_COUNTER,  /* up to 64 bits, always a number */
    IBS_KIND_HEX64,    /* GUIDs, keys, addresses: in JSON a string, 0x and 16 digits */
    IBS_KIND_FLAGS64,  /* as HEX64, with a name for each bit */
    IBS_KIND_GID,      /* 16 bytes: a GID or an IPv6 address */
    IBS_KIND_IPV4,     /* 4 bytes */
    IBS_KIND_MAC,      /* 6 bytes */
    IBS_KIND_TEXT,     /* untrusted bytes, ending at the first zero */
    IBS_KIND_BYTES,    /* in JSON a string of hex digits */
    IBS_KIND_PATH,     /* a directed route, a port a byte: in JSON an array of numbers */
    IBS_KIND_GROUP,    /* another layout inside this one: in JSON an object */
    IBS_KIND_LIST,     /* entries of another layout, end to end: in JSON an array of objects */
    IBS_KIND_MARK,     /* of the analysis: present or absent, in JSON true */
    IBS_KIND_FRAME,    /* of the analysis: an ibs_frame_id */
    IBS_KIND_DURATION, /* nanoseconds */
};

enum ibs_trait {
    IBS_TRAIT_SECRET = 1 << 0,    /* a management key, which alerts redact */
    IBS_TRAIT_WORDS = 1 << 1,     /* counts 4-byte words */
    IBS_TRAIT_SATURATES = 1 << 2, /* stops at its maximum */
    /* FLAGS with no ceiling. The value's bytes are uint32_t words with a bit for each name, in their order from the
     * lowest. Its number is the first word, and the names past that have a value of 0. */
    IBS_TRAIT_FLAG_SET = 1 << 3,
};

/* A table of these ends with a NULL name. */
struct ibs_name {
    uint64_t value;
    const char *name;
};

/* A layout laid over bytes. */
struct ibs_header {
    const struct ibs_layout *layout;
    const uint8_t *bytes;
    uint32_t size;      /* readable bytes: a field that ends past them is absent */
    uint32_t block;     /* which block of a table this is: the MAD's attribute modifier, or a record's block number */
    uint32_t index;     /* of an entry in its list */
    uint32_t stride;    /* not 0: this is an SA table, `size / stride` records of `layout`; see ibs_header_record() */
    const uint8_t *mad; /* the MAD that holds it, or NULL */
};

struct ibs_value {
    uint64_t number;
    const uint8_t *bytes; /* where the field starts, for every kind that is on the wire */
    uint32_t size;        /* the bytes that it touches; of TEXT and PATH, those in use */
};

struct ibs_field {
    const char *name;
    struct {
        uint32_t first, width; /* in bits, bit 0 being the top of the layout's first byte; width 0: not on the wire */
    } at;
    enum ibs_kind kind;
    bool derived;
    const char *label;
    unsigned traits;
    const struct ibs_name *names;
    /* Optional: the names depend on the header. `names` then serves where no header is at hand, and may be NULL. */
    const struct ibs_name *(*names_in)(const struct ibs_header *header);
    /* Optional: whether the field applies to this header. */
    bool (*present)(const struct ibs_header *header);
    /* Optional: changes the value that was read from `at`. False makes the field absent. */
    bool (*compute)(const struct ibs_header *header, struct ibs_value *value);
    /* GROUP and LIST: the layout inside. */
    const struct ibs_layout *layout;
    /* Optional, GROUP and LIST: changes the inner header's layout (to NULL: absent), its block or its size. */
    void (*choose)(const struct ibs_header *header, struct ibs_header *inner);
};

struct ibs_layout {
    /* A field's full name is this, a dot and its own. Layouts that are alternatives may share a name, as all of
     * "notice.details" do; their fields of one name are then of one kind. */
    const char *name;
    const char *label;
    uint32_t size;
    const struct ibs_field *fields;
    size_t field_count;
};

struct ibs_layouts {
    const struct ibs_layout *const *layouts;
    size_t count;
};

static inline bool ibs_field_is_nested(const struct ibs_field *field)
{
    return field->kind == IBS_KIND_GROUP || field->kind == IBS_KIND_LIST;
}

/* False where the field is absent from this header, or was not captured. Inline, for the walk's inner loop. */
IBS_INLINE bool ibs_field_read(const struct ibs_field *field, const struct ibs_header *header, struct ibs_value *value)
{
    uint32_t start = field->at.first / 8;
    uint32_t end = (field->at.first + field->at.width + 7) / 8;
    if (end > header->size) {
        /* What was captured of a nested layout is still worth reading. */
        if (!ibs_field_is_nested(field) || start >= header->size)
            return false;
        end = header->size;
    }
    if (field->present && !field->present(header))
        return false;

    *value = (struct ibs_value){.bytes = header->bytes + start, .size = end - start};
    if (field->at.width && (field->kind <= IBS_KIND_FLAGS64 || field->kind >= IBS_KIND_MARK))
        value->number = ibs_read_bits(header->bytes, field->at.first, field->at.width);
    else if (field->kind == IBS_KIND_TEXT)
        value->size = (uint32_t)strnlen((const char *)value->bytes, value->size);
    return !field->compute || field->compute(header, value);
}

/* The names that apply to an ENUM or FLAGS field in this header, or NULL. */
const struct ibs_name *ibs_field_names(const struct ibs_field *field, const struct ibs_header *header);
/* From the value that was read: the header inside a GROUP, or the entries of a LIST as a table. False for no group. */
bool ibs_field_open(const struct ibs_field *field, const struct ibs_header *header, const struct ibs_value *value,
                    struct ibs_header *inner);
/* Record `index` of a table. False past the last. */
bool ibs_header_record(const struct ibs_header *table, uint32_t index, struct ibs_header *record);
const struct ibs_field *ibs_layout_field(const struct ibs_layout *layout, const char *name);
/* NULL where the value has no name. */
const char *ibs_name_of(const struct ibs_name *names, uint64_t value);

/* Positions. Within a byte, bit 0 is the top one, as in the specification. */
#define IBS_BITS(byte, bit, width) (byte) * 8 + (bit), (width)
#define IBS_BYTES(byte, count) IBS_BITS(byte, 0, (count)*8)
#define IBS_NOWHERE 0, 0
/* The bits that a mask selects from the word at `byte`. 16- and 32-bit masks are in network order, as in ib_types.h. */
#define IBS_MASK8(byte, mask) IBS_HOST_MASK(byte, (uint32_t)(mask) << 24)
#define IBS_MASK16(byte, mask) IBS_HOST_MASK(byte, (uint32_t)IBS_NTOH16(mask) << 16)
#define IBS_MASK32(byte, mask) IBS_HOST_MASK(byte, IBS_NTOH32(mask))
#define IBS_HOST_MASK(byte, mask) IBS_BITS(byte, (uint32_t)__builtin_clz(mask), (uint32_t)__builtin_popcount(mask))

#define IBS_DECLARE_LAYOUT(id, bytes, FIELDS) \
    enum { \
        ibs_##id##_size = (bytes) \
    }; \
    FIELDS(IBS_ACCESSOR, IBS_NO_ACCESSOR) \
    extern const struct ibs_layout ibs_##id##_layout

#define IBS_DEFINE_LAYOUT(id, name, label, FIELDS) \
    static const struct ibs_field id##_fields[] = {FIELDS(IBS_WIRE_ROW, IBS_DERIVED_ROW)}; \
    const struct ibs_layout ibs_##id##_layout = {name, label, ibs_##id##_size, id##_fields, IBS_COUNT(id##_fields)}

/* The layouts of one file, from rows of LAYOUT(id, bytes, name, label, FIELDS): each as above, and all in a list. */
#define IBS_DECLARE_LAYOUTS(group, LAYOUTS) \
    LAYOUTS(IBS_DECLARE_ROW) \
    extern const struct ibs_layouts ibs_##group##_layouts
#define IBS_DEFINE_LAYOUTS(group, LAYOUTS) \
    LAYOUTS(IBS_DEFINE_ROW) \
    static const struct ibs_layout *const group##_list[] = {LAYOUTS(IBS_LIST_ROW)}; \
    const struct ibs_layouts ibs_##group##_layouts = {group##_list, IBS_COUNT(group##_list)}
#define IBS_DECLARE_ROW(id, bytes, name, label, FIELDS) IBS_DECLARE_LAYOUT(id, bytes, FIELDS);
#define IBS_DEFINE_ROW(id, bytes, name, label, FIELDS) IBS_DEFINE_LAYOUT(id, name, label, FIELDS);
#define IBS_LIST_ROW(id, ...) &ibs_##id##_layout,

/* WIRE##_AGAIN in place of WIRE lends one layout's rows to another, which shares its accessors. */
#define IBS_WIRE_ROW_AGAIN IBS_WIRE_ROW
#define IBS_ACCESSOR_AGAIN IBS_NO_ACCESSOR

#define IBS_WIRE_ROW(id, field, position, type, ...) \
    {.name = #field, .at = {position}, .kind = IBS_KIND_##type, .label = __VA_ARGS__},
#define IBS_DERIVED_ROW(id, field, position, type, ...) \
    {.name = #field, .at = {position}, .kind = IBS_KIND_##type, .derived = true, .label = __VA_ARGS__},

#define IBS_NO_ACCESSOR(...)
#define IBS_ACCESSOR(id, field, position, type, ...) IBS_ACCESS_##type(id, field, position)
#define IBS_ACCESS_INTEGER(integer, id, field, first, width) \
    IBS_INLINE integer ibs_##id##_##field(const uint8_t *bytes) \
    { \
        return (integer)ibs_read_bits(bytes, first, width); \
    } \
    IBS_INLINE void ibs_##id##_set_##field(uint8_t *bytes, integer value) \
    { \
        ibs_write_bits(bytes, first, width, value); \
    }
#define IBS_ACCESS_BYTES(id, field, first, width) \
    IBS_INLINE const uint8_t *ibs_##id##_##field(const uint8_t *bytes) \
    { \
        return bytes + (first) / 8; \
    }
#define IBS_ACCESS_NUMBER(...) IBS_ACCESS_INTEGER(uint32_t, __VA_ARGS__)
#define IBS_ACCESS_HEX IBS_ACCESS_NUMBER
#define IBS_ACCESS_BIT IBS_ACCESS_NUMBER
#define IBS_ACCESS_ENUM IBS_ACCESS_NUMBER
#define IBS_ACCESS_FLAGS IBS_ACCESS_NUMBER
#define IBS_ACCESS_COUNTER(...) IBS_ACCESS_INTEGER(uint64_t, __VA_ARGS__)
#define IBS_ACCESS_HEX64 IBS_ACCESS_COUNTER
#define IBS_ACCESS_FLAGS64 IBS_ACCESS_COUNTER
#define IBS_ACCESS_GID IBS_ACCESS_BYTES
#define IBS_ACCESS_IPV4 IBS_ACCESS_BYTES
#define IBS_ACCESS_MAC IBS_ACCESS_BYTES
#define IBS_ACCESS_TEXT IBS_ACCESS_BYTES
#define IBS_ACCESS_PATH IBS_ACCESS_BYTES
#define IBS_ACCESS_GROUP IBS_ACCESS_BYTES
#define IBS_ACCESS_LIST IBS_ACCESS_BYTES

#endif
