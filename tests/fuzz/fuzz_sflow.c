/* Fuzzes sFlow, through to its findings and dump's output. Each frame of the input is the payload of a datagram. */
#include "cli/render/packet_text.h"
#include "dissectors/plain.h"
#include "dissectors/sflow.h"
#include "lib/records/record_json.h"
#include "tests/fuzz/input.h"
#include "tests/fuzz/output.h"

enum {
    HEADERS = ibs_ipv4_size + ibs_udp_size
};

static uint8_t *wrap(struct ibs_frame *frame)
{
    uint8_t *ip = g_malloc0(HEADERS + frame->captured);
    memcpy(ip + HEADERS, frame->bytes, frame->captured);
    frame->bytes = ip;
    frame->captured += HEADERS;
    frame->length += HEADERS;
    frame->link_type = IBS_LINK_RAW_IP;
    ibs_ipv4_set_version(ip, 4);
    ibs_ipv4_set_header_length(ip, ibs_ipv4_size / 4);
    ibs_ipv4_set_total_length(ip, frame->length);
    ibs_ipv4_set_protocol(ip, IBS_IP_UDP);
    ibs_udp_set_destination_port(ip + ibs_ipv4_size, IBS_SFLOW_PORT);
    return ip;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ibs_analysis *analysis = ibs_analysis_new(NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    struct fuzz_frames frames = {.rest = data, .size = size};
    struct ibs_error error;
    while (fuzz_next_frame(&frames)) {
        g_autofree uint8_t *bytes = wrap(&frames.packet.frame);
        g_assert_true(ibs_analysis_feed(analysis, &frames.packet, &error));
        do {
            cli_append_packet_line(text, &frames.packet, NULL);
            ibs_json_packet_members(&(struct ibs_json){.text = text}, &frames.packet);
        } while (ibs_analysis_feed_sample(analysis, &frames.packet, &error));
    }
    ibs_analysis_finish(analysis);
    g_autoptr(GPtrArray) findings = ibs_analysis_findings(analysis);
    for (guint i = 0; i < findings->len; i++)
        ibs_append(text, ((const struct ibs_finding *)findings->pdata[i])->message);
    fuzz_check_text(text->str, text->len);
    ibs_analysis_free(analysis);
    return 0;
}
