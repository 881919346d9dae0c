/* Fuzzes the dissectors, with every form in which a packet is printed. */
#include "cli/render/packet_text.h"
#include "lib/records/record_json.h"
#include "tests/fuzz/input.h"
#include "tests/fuzz/output.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ibs_analysis *analysis = ibs_analysis_new(&(struct ibs_analysis_options){.verify_crc = true});
    g_autoptr(GString) text = g_string_new(NULL);
    struct fuzz_frames frames = {.rest = data, .size = size};
    struct ibs_error error;
    while (fuzz_next_frame(&frames)) {
        g_assert_true(ibs_analysis_feed(analysis, &frames.packet, &error));
        cli_append_packet_line(text, &frames.packet, NULL);
        cli_append_packet_fields(text, &frames.packet, NULL);
        cli_append_packet_bytes(text, &frames.packet);
        ibs_json_packet_members(&(struct ibs_json){.text = text}, &frames.packet);
        fuzz_check_text(text->str, text->len);
        g_string_truncate(text, 0);
    }
    ibs_analysis_free(analysis);
    return 0;
}
