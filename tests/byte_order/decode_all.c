/* Prints all that the decoders make of the samples named, of damaged copies, and of every layout over seeded random
 * bytes. It needs libc alone, so that it can be cross-built and its output compared between byte orders. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "dissectors/address.h"
#include "dissectors/dissect.h"

enum {
    FILE_HEADER_SIZE = 24,
    RECORD_HEADER_SIZE = 16,
    MAX_FRAME = 65536,
    DAMAGED_SPAN = 128,
    RANDOM_SIZE = 512,
    RANDOM_ROUNDS = 50
};

static uint32_t next_random(void)
{
    static uint32_t state = 1;
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return state;
}

static void print_bytes(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; bytes && i < size; i++) {
        putchar("0123456789abcdef"[bytes[i] >> 4]);
        putchar("0123456789abcdef"[bytes[i] & 15]);
    }
}

static void print_header(const struct ibs_header *header)
{
    struct ibs_header inner;
    for (uint32_t i = 0; header->stride && ibs_header_record(header, i, &inner); i++)
        print_header(&inner);
    for (size_t i = 0; !header->stride && i < header->layout->field_count; i++) {
        const struct ibs_field *field = &header->layout->fields[i];
        struct ibs_value value;
        if (!ibs_field_read(field, header, &value))
            continue;
        const char *name = ibs_name_of(ibs_field_names(field, header), value.number);
        printf("%s.%s %" PRIu64 " %s ", header->layout->name, field->name, value.number, name ? name : "-");
        print_bytes(value.bytes, value.size);
        putchar('\n');
        if ((field->kind == IBS_KIND_GROUP || field->kind == IBS_KIND_LIST) &&
            ibs_field_open(field, header, &value, &inner))
            print_header(&inner);
    }
}

static void print_packet(struct ibs_dissection packet)
{
    struct ibs_address source, destination;
    ibs_dissection_addresses(&packet, &source, &destination);
    printf("%s ", ibs_content_key(packet.content));
    print_bytes(source.bytes, sizeof source.bytes);
    print_bytes(destination.bytes, sizeof destination.bytes);
    if (packet.content == IBS_CONTENT_RDMA)
        printf(" %d %d %" PRIu32 " %" PRIu32, packet.truncated, packet.malformed, packet.payload_length,
               packet.wire_length);
    putchar('\n');

    struct ibs_header headers[IBS_MAX_HEADERS];
    size_t count = ibs_dissection_headers(&packet, headers);
    for (size_t i = 0; i < count; i++)
        print_header(&headers[i]);
}

static void print_frame(const struct ibs_frame *frame)
{
    struct ibs_dissection packet;
    ibs_dissect(frame, 0, &packet);
    do
        print_packet(packet);
    while (ibs_dissect_next_sample(frame, 0, &packet));
}

/* Of little-endian pcap, as the samples are. */
static bool print_frames(FILE *file)
{
    static uint8_t bytes[MAX_FRAME];
    if (!fread(bytes, FILE_HEADER_SIZE, 1, file))
        return false;
    struct ibs_frame frame = {.bytes = bytes, .link_type = ibs_le16(bytes + 20)};
    while (fread(bytes, RECORD_HEADER_SIZE, 1, file)) {
        frame.captured = ibs_le32(bytes + 8);
        frame.length = ibs_le32(bytes + 12);
        if (frame.captured > MAX_FRAME || !fread(bytes, frame.captured, 1, file))
            return false;
        print_frame(&frame);
        uint32_t dice = next_random();
        bytes[dice % DAMAGED_SPAN] = (uint8_t)(dice >> 24);
        print_frame(&frame);
    }
    return true;
}

static void print_layout(const struct ibs_layout *layout)
{
    for (size_t i = 0; i < layout->field_count; i++) {
        const struct ibs_field *field = &layout->fields[i];
        printf("%s.%s at %" PRIu32 " %" PRIu32 "\n", layout->name, field->name, field->at.first, field->at.width);
        for (const struct ibs_name *name = field->names; name && name->name; name++)
            printf("%" PRIu64 " is %s\n", name->value, name->name);
    }
    for (int round = 0; round < RANDOM_ROUNDS; round++) {
        static uint8_t mad[RANDOM_SIZE];
        for (size_t i = 0; i < sizeof mad; i++)
            mad[i] = (uint8_t)next_random();
        uint32_t size = layout->size < RANDOM_SIZE ? layout->size : RANDOM_SIZE;
        print_header(&(struct ibs_header){.layout = layout, .bytes = mad, .size = size, .mad = mad});
    }
}

int main(int argc, char **argv)
{
    for (size_t i = 0; ibs_layout_at(i); i++)
        print_layout(ibs_layout_at(i));
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");
        bool whole = file && print_frames(file);
        if (file)
            fclose(file);
        if (!whole) {
            fprintf(stderr, "cannot read %s\n", argv[i]);
            return 2;
        }
    }
    return fflush(stdout) != 0;
}
