/* BPF filters through libpcap, compiled for each link type as it turns up. */
#include "lib/capture/bpf.h"

#include <glib.h>
#include <pcap/pcap.h>

#include "lib/capture/erf.h"
#include "lib/capture/name.h"

struct ibs_bpf {
    char *expression;
    struct bpf_program *programs[IBS_LINK_NO_PACKET]; /* by link type */
};

static const char *describe(int dlt)
{
    const char *description = pcap_datalink_val_to_description(dlt);
    return description ? description : "unknown";
}

static bool compile(struct ibs_bpf *filter, uint16_t link_type, struct ibs_error *error)
{
    int dlt = link_type == IBS_LINK_RAW_IP ? DLT_RAW : link_type;
    pcap_t *compiler = pcap_open_dead(dlt, IBS_MAX_FRAME_SIZE);
    if (!compiler)
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "out of memory for the BPF filter");
    /* The optimizer refuses an expression that no frame of this link type can match, which in a mixed capture is
     * no mistake. */
    const int optimize = 0;
    struct bpf_program program;
    bool compiled = pcap_compile(compiler, &program, filter->expression, optimize, PCAP_NETMASK_UNKNOWN) == 0;
    if (compiled) {
        filter->programs[link_type] = g_new(struct bpf_program, 1);
        *filter->programs[link_type] = program;
    } else {
        g_autofree char *expression = ibs_shown_name(filter->expression);
        g_autofree char *reason = ibs_shown_name(pcap_geterr(compiler));
        ibs_fail(
            error, IBS_FAULT_UNUSABLE,
            "the BPF filter '%s' does not compile for %s frames: %s; see 'man pcap-filter', or select with --where",
            expression, describe(dlt), reason);
    }
    pcap_close(compiler);
    return compiled;
}

struct ibs_bpf *ibs_bpf_new(const char *expression, struct ibs_error *error)
{
    static const uint16_t others[] = {IBS_LINK_LINUX_SLL2, IBS_LINK_LINUX_SLL, IBS_LINK_RAW_IP, IBS_LINK_INFINIBAND};
    struct ibs_bpf *filter = g_new0(struct ibs_bpf, 1);
    filter->expression = g_strdup(expression);
    struct ibs_error for_ethernet;
    struct ibs_error ignored;
    bool fits = compile(filter, IBS_LINK_ETHERNET, &for_ethernet);
    for (size_t i = 0; !fits && i < G_N_ELEMENTS(others); i++)
        fits = compile(filter, others[i], &ignored);
    if (fits)
        return filter;
    *error = for_ethernet;
    ibs_bpf_free(filter);
    return NULL;
}

void ibs_bpf_free(struct ibs_bpf *filter)
{
    if (!filter)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(filter->programs); i++) {
        if (filter->programs[i])
            pcap_freecode(filter->programs[i]);
        g_free(filter->programs[i]);
    }
    g_free(filter->expression);
    g_free(filter);
}

enum ibs_bpf_result ibs_bpf_match(struct ibs_bpf *filter, const struct ibs_frame *frame, struct ibs_error *error)
{
    /* libpcap cannot see past an ERF header, so the filter gets the packet inside. */
    struct ibs_frame packet = ibs_erf_payload(frame);
    if (packet.link_type == IBS_LINK_NO_PACKET)
        return IBS_BPF_DROP;
    if (!filter->programs[packet.link_type] && !compile(filter, packet.link_type, error))
        return IBS_BPF_FAILED;
    struct pcap_pkthdr header = {.caplen = packet.captured, .len = packet.length};
    return pcap_offline_filter(filter->programs[packet.link_type], &header, packet.bytes) ? IBS_BPF_KEEP : IBS_BPF_DROP;
}
