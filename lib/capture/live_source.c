/* The source that reads a port, through libpcap. */
#include <errno.h>
#include <glib-unix.h>
#include <pcap/pcap.h>
#include <string.h>

#include "lib/capture/format.h"
#include "lib/capture/name.h"
#include "lib/capture/pcap_file.h"
#include "lib/capture/source_kind.h"
#include "lib/capture/wait.h"

enum {
    WHOLE_PACKETS = 262144,
    DEFAULT_BUFFER_SIZE = 32 << 20,
    LONGEST_WAIT_MS = 100 /* libpcap notices only when it is called that an interface has gone */
};

struct live_source {
    struct ibs_source base;
    pcap_t *handle;
    char *name;
    bool is_rdma_sniffer;
    bool nanoseconds;
    uint16_t link_type;
    /* A packet that libpcap gave and no block has taken yet, or NULL. */
    struct pcap_pkthdr *header;
    const uint8_t *bytes;
    struct pcap_stat last_counts;
    uint64_t drops;
    struct ibs_error fault;
};

static bool has_packet(struct live_source *source)
{
    if (source->header)
        return true;
    if (source->fault.fault != IBS_FAULT_NONE)
        return false;
    errno = 0;
    int result = pcap_next_ex(source->handle, &source->header, &source->bytes);
    if (result == 1)
        return true;
    source->header = NULL;
    /* The RDMA sniffer knows nothing of non-blocking reads, and takes an empty one for an error. */
    if (result < 0 && !(source->is_rdma_sniffer && errno == EAGAIN))
        ibs_fail(&source->fault, IBS_FAULT_DAMAGED, "%s: the capture ended early: %s", source->name,
                 pcap_geterr(source->handle));
    return false;
}

static void take_packets(struct live_source *source, struct ibs_block *block)
{
    size_t used = 0;
    while (has_packet(source)) {
        const struct pcap_pkthdr *header = source->header;
        size_t size = MAX(header->caplen, IBS_SMALLEST_RECORD);
        if (block->frame_count == 0)
            ibs_block_reserve(block, size);
        if (size > block->buffer_size - used)
            return;
        block->frames[block->frame_count++] = (struct ibs_frame){
            .bytes = memcpy(block->buffer + used, source->bytes, header->caplen),
            .time_ns = header->ts.tv_sec * IBS_SECOND_NS + header->ts.tv_usec * (source->nanoseconds ? 1 : 1000),
            .captured = header->caplen,
            .length = MAX(header->len, header->caplen),
            .link_type = source->link_type,
            .time_digits = source->nanoseconds ? IBS_NANO_DIGITS : IBS_MICRO_DIGITS};
        used += size;
        source->header = NULL;
    }
}

static enum ibs_fill fill(struct ibs_source *base, struct ibs_block *block, int64_t deadline, struct ibs_error *error)
{
    struct live_source *source = (struct live_source *)base;
    for (;;) {
        take_packets(source, block);
        if (block->frame_count)
            return IBS_FILL_FRAMES;
        if (source->fault.fault != IBS_FAULT_NONE) {
            *error = source->fault;
            return IBS_FILL_FAILED;
        }
        if (ibs_deadline_passed(deadline))
            return IBS_FILL_QUIET;
        int64_t until = ibs_deadline_after(LONGEST_WAIT_MS);
        until = MIN(until, deadline);
        bool readable = ibs_wait_readable(pcap_get_selectable_fd(source->handle), until);
        if (!readable && !ibs_deadline_passed(until))
            return IBS_FILL_QUIET; /* a signal */
    }
}

static bool drops(struct ibs_source *base, uint64_t *count)
{
    struct live_source *source = (struct live_source *)base;
    struct pcap_stat counts;
    /* The RDMA sniffer says 0 whatever it lost. */
    bool known = !source->is_rdma_sniffer && pcap_stats(source->handle, &counts) == 0;
    if (known) {
        /* Differences, because libpcap's counters wrap at 32 bits. */
        source->drops += counts.ps_drop - source->last_counts.ps_drop;
        source->drops += counts.ps_ifdrop - source->last_counts.ps_ifdrop;
        source->last_counts = counts;
    }
    *count = source->drops;
    return known;
}

static void close_source(struct ibs_source *base)
{
    struct live_source *source = (struct live_source *)base;
    if (source->handle)
        pcap_close(source->handle);
    g_free(source->name);
    g_free(source);
}

static const struct ibs_source_kind live_kind = {.fill = fill, .drops = drops, .close = close_source};

static bool explain(const struct live_source *source, int status, struct ibs_error *error)
{
    const char *name = source->name;
    g_autofree char *detail = ibs_shown_name(pcap_geterr(source->handle));
    switch (status) {
    case PCAP_ERROR_PERM_DENIED:
    case PCAP_ERROR_PROMISC_PERM_DENIED:
        return ibs_fail(error, IBS_FAULT_UNUSABLE,
                        "%s: capturing needs privilege; use sudo, or grant it once: sudo setcap cap_net_raw=ep "
                        "\"$(command -v ibscope)\"",
                        name);
    case PCAP_ERROR_NO_SUCH_DEVICE:
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "%s: there is no such interface; 'ibscope devices' lists them",
                        name);
    case PCAP_ERROR_IFACE_NOT_UP:
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "%s: the interface is down; bring it up: ip link set %s up", name,
                        name);
    default:
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "%s: cannot capture: %s%s", name,
                        *detail ? detail : pcap_statustostr(status),
                        source->is_rdma_sniffer ? "; the RDMA sniffer needs root and a driver that supports it" : "");
    }
}

static bool activate(struct live_source *source, const struct ibs_live_options *options, struct ibs_error *error)
{
    char reason[PCAP_ERRBUF_SIZE] = "";
    pcap_t *handle = source->handle = pcap_create(options->interface, reason);
    if (!handle)
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "%s: cannot capture: %s", source->name, reason);
    int snap_length = options->snap_length ? (int)MIN(options->snap_length, WHOLE_PACKETS) : WHOLE_PACKETS;
    int buffer_size = options->buffer_size ? (int)MIN(options->buffer_size, INT_MAX) : DEFAULT_BUFFER_SIZE;
    /* Promiscuous, since mirrored frames are addressed to other hosts. */
    if (pcap_set_snaplen(handle, snap_length) || pcap_set_buffer_size(handle, buffer_size) ||
        pcap_set_promisc(handle, 1) || pcap_set_timeout(handle, IBS_LIVE_DELAY_MS))
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "%s: cannot capture: libpcap refuses a setting", source->name);
    source->nanoseconds = pcap_set_tstamp_precision(handle, PCAP_TSTAMP_PRECISION_NANO) == 0;
    int status = pcap_activate(handle);
    if (status < 0)
        return explain(source, status, error);

    /* Version 2 of the cooked header names the interface. Where it is not offered, version 1 stays. */
    int link_type = pcap_datalink(handle);
    if (link_type == DLT_LINUX_SLL && pcap_set_datalink(handle, IBS_LINK_LINUX_SLL2) == 0)
        link_type = IBS_LINK_LINUX_SLL2;
    source->link_type = link_type == DLT_RAW ? IBS_LINK_RAW_IP : (uint16_t)link_type;

    /* pcap_setnonblock() fails on the RDMA sniffer, which waits on a descriptor that the call does not know. */
    bool never_waits = source->is_rdma_sniffer ? g_unix_set_fd_nonblocking(pcap_get_selectable_fd(handle), TRUE, NULL)
                                               : pcap_setnonblock(handle, 1, reason) == 0;
    return never_waits ||
           ibs_fail(error, IBS_FAULT_UNUSABLE, "%s: libpcap cannot read it without blocking", source->name);
}

bool ibs_has_rdma_sniffer(const char *device)
{
    char reason[PCAP_ERRBUF_SIZE];
    pcap_if_t *all = NULL;
    if (pcap_findalldevs(&all, reason) != 0)
        return false;
    bool found = false;
    for (const pcap_if_t *each = all; each && !found; each = each->next)
        found = strcmp(each->name, device) == 0 && g_strcmp0(each->description, "RDMA sniffer") == 0;
    pcap_freealldevs(all);
    return found;
}

struct ibs_source *ibs_source_open_live(const struct ibs_live_options *options, struct ibs_error *error)
{
    struct live_source *source = g_new0(struct live_source, 1);
    source->base = (struct ibs_source){.kind = &live_kind, .is_stream = true};
    source->name = ibs_shown_name(options->interface);
    source->is_rdma_sniffer = options->rdma_sniffer;
    if (activate(source, options, error))
        return &source->base;
    close_source(&source->base);
    return NULL;
}
