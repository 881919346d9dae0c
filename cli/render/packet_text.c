/* The three levels of dump's text. */
#include "cli/render/packet_text.h"

#include "cli/render/output.h"
#include "cli/render/prose.h"
#include "dissectors/transport.h"
#include "lib/records/summary/summary.h"
#include "lib/records/value.h"

enum {
    INDENT = 2,
    BYTES_PER_LINE = 16
};

struct tree {
    GString *text;
    const struct ibs_verdict *verdict;
    const char *const *files;
};

static enum cli_style style_of(const struct ibs_verdict *verdict)
{
    if (verdict->violation ||
        verdict->marks & (IBS_MARK_NAK | IBS_MARK_BAD_ICRC | IBS_MARK_BAD_VCRC | IBS_MARK_MALFORMED))
        return CLI_RED;
    if (!ibs_finding_set_is_empty(&verdict->findings) ||
        verdict->marks & (IBS_MARK_RETRANSMISSION | IBS_MARK_RNR_NAK | IBS_MARK_PSN_GAP | IBS_MARK_CNP |
                          IBS_MARK_MAD_RETRY | IBS_MARK_NOTICE))
        return CLI_YELLOW;
    return CLI_PLAIN;
}

void cli_append_packet_line(GString *text, const struct ibs_packet *packet, const char *const *files)
{
    if (files) {
        const char *file = files[ibs_frame_file(packet->id)];
        ibs_append_escaped(text, file, strlen(file));
        ibs_append_char(text, ':');
    }
    char *at = ibs_put_decimal(ibs_text_reserve(text, IBS_DECIMAL_ROOM + 1), ibs_frame_number(packet->id));
    ibs_text_commit(text, ibs_put(at, " "));
    ibs_append_time_of_day(text, packet->frame.time_ns, packet->frame.time_digits);
    ibs_append_char(text, ' ');

    struct ibs_address source;
    struct ibs_address destination;
    ibs_dissection_addresses(&packet->dissection, &source, &destination);
    ibs_append_address(text, &source);
    ibs_append(text, " > ");
    ibs_append_address(text, &destination);
    ibs_append_char(text, ' ');

    enum cli_style style = style_of(&packet->verdict);
    if (style != CLI_PLAIN)
        ibs_append(text, cli_style(style));
    ibs_append_summary(text, packet, files);
    if (style != CLI_PLAIN)
        ibs_append(text, cli_style(CLI_PLAIN));
    ibs_append_char(text, '\n');
}

static void start_line(GString *text, size_t depth, const char *name)
{
    ibs_append_padding(text, text->len, depth * INDENT);
    ibs_append(text, name);
}

static void append_position(GString *text, uint32_t index)
{
    ibs_append_char(text, '[');
    ibs_append_decimal(text, (uint64_t)index + 1);
    ibs_append_char(text, ']');
}

static void append_crc_verdict(const struct tree *tree, const struct ibs_field *field)
{
    if (tree->verdict->marks & IBS_MARK_BAD_ICRC && strcmp(field->name, "icrc") == 0) {
        ibs_append(tree->text, " (wrong: computed ");
        ibs_append_hex(tree->text, tree->verdict->computed_icrc, 8);
        ibs_append_char(tree->text, ')');
    } else if (tree->verdict->marks & IBS_MARK_BAD_VCRC && strcmp(field->name, "vcrc") == 0) {
        ibs_append(tree->text, " (wrong)");
    }
}

static void append_value(const struct tree *tree, const struct ibs_item *item)
{
    ibs_append(tree->text, ": ");
    if (item->field->kind == IBS_KIND_FRAME)
        cli_append_frame(tree->text, item->value.number, tree->files);
    else
        ibs_append_value(tree->text, item);
    if (item->outer->header.layout == &ibs_crc_layout)
        append_crc_verdict(tree, item->field);
}

/* An entry of a few plain fields, such as one of a forwarding table, takes one line. */
static bool fits_a_line(const struct ibs_layout *layout)
{
    enum {
        FEW = 4
    };
    for (size_t i = 0; i < layout->field_count; i++)
        if (ibs_field_is_nested(&layout->fields[i]))
            return false;
    return layout->field_count <= FEW;
}

static void append_in_line(const struct tree *tree, const struct ibs_item *entry)
{
    const char *separator = " ";
    for (struct ibs_item item = ibs_items_in(entry); ibs_next_item(&item); separator = ", ") {
        ibs_append(tree->text, separator);
        ibs_append(tree->text, item.key);
        append_value(tree, &item);
    }
    ibs_append_char(tree->text, '\n');
}

/* A list has no line of its own: each entry bears its name. A packet's own header shows only if a field does. */
static void append_nested(const struct tree *tree, const struct ibs_item *outer, size_t depth)
{
    GString *text = tree->text;
    if (outer->shape == IBS_SHAPE_LIST) {
        for (struct ibs_item entry = ibs_items_in(outer); ibs_next_item(&entry);)
            append_nested(tree, &entry, depth);
        return;
    }
    size_t start = text->len;
    const char *name = outer->key ? outer->key : outer->outer->key;
    start_line(text, depth, outer->field ? name : "");
    if (!outer->field)
        cli_append_styled(text, CLI_BOLD, name);
    if (!outer->key)
        append_position(text, outer->header.index);
    if (!outer->key && outer->field && fits_a_line(outer->header.layout)) {
        append_in_line(tree, outer);
        return;
    }
    ibs_append(text, " (");
    ibs_append(text, outer->header.layout->label);
    ibs_append(text, ")\n");
    size_t heading_end = text->len;
    for (struct ibs_item item = ibs_items_in(outer); ibs_next_item(&item);) {
        if (item.shape != IBS_SHAPE_VALUE) {
            append_nested(tree, &item, depth + 1);
            continue;
        }
        start_line(text, depth + 1, item.key);
        append_value(tree, &item);
        ibs_append_char(text, '\n');
    }
    if (!outer->field && text->len == heading_end)
        g_string_truncate(text, start);
}

void cli_append_packet_fields(GString *text, const struct ibs_packet *packet, const char *const *files)
{
    struct ibs_item headers[IBS_MAX_HEADERS];
    size_t count = ibs_packet_items(packet, IBS_SHOW_SECRETS, headers);
    start_line(text, 1, "time: ");
    ibs_append_time(text, packet->frame.time_ns, packet->frame.time_digits);
    ibs_append_char(text, '\n');
    for (size_t i = 0; i < count; i++)
        append_nested(&(struct tree){text, &packet->verdict, files}, &headers[i], 1);
}

const uint8_t *cli_packet_bytes(const struct ibs_packet *packet, uint32_t *size)
{
    uint32_t start = packet->dissection.link <= packet->frame.captured ? packet->dissection.link : 0;
    *size = packet->frame.captured - start;
    return packet->frame.bytes + start;
}

static void append_byte_line(GString *text, uint32_t offset, const uint8_t *bytes, uint32_t count)
{
    start_line(text, 1, "");
    ibs_append_hex(text, offset, 4);
    ibs_append(text, "  ");
    size_t start = text->len;
    for (uint32_t i = 0; i < count; i++) {
        ibs_append_hex_bytes(text, bytes + i, 1);
        ibs_append(text, i == BYTES_PER_LINE / 2 - 1 ? "  " : " ");
    }
    ibs_append_padding(text, start, BYTES_PER_LINE * 3 + 2);
    for (uint32_t i = 0; i < count; i++)
        ibs_append_char(text, (char)(g_ascii_isprint(bytes[i]) ? bytes[i] : '.'));
    ibs_append_char(text, '\n');
}

void cli_append_packet_bytes(GString *text, const struct ibs_packet *packet)
{
    uint32_t size = 0;
    const uint8_t *bytes = cli_packet_bytes(packet, &size);
    for (uint32_t offset = 0; offset < size; offset += BYTES_PER_LINE)
        append_byte_line(text, offset, bytes + offset, MIN(size - offset, BYTES_PER_LINE));
}
