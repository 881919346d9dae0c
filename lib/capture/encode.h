/* Puts the records of pcap and pcapng into a file, in the host's byte order. */
#ifndef IBS_CAPTURE_ENCODE_H
#define IBS_CAPTURE_ENCODE_H

#include "dissectors/frame.h"
#include "lib/capture/record_file.h"

/* What a pcap file says once for all its frames, and a pcapng interface for its own. */
struct ibs_frame_class {
    uint32_t interface;
    uint16_t link_type;
    bool nanoseconds;
};

/* Of the frame as it is written: link type 247 becomes ERF. */
struct ibs_frame_class ibs_frame_class_of(const struct ibs_frame *frame);

void ibs_encode_pcap_header(struct ibs_record_file *file, struct ibs_frame_class class);
void ibs_encode_pcap_frame(struct ibs_record_file *file, const struct ibs_frame *frame);

void ibs_encode_pcapng_section(struct ibs_record_file *file);
void ibs_encode_pcapng_interface(struct ibs_record_file *file, struct ibs_frame_class class);
void ibs_encode_pcapng_frame(struct ibs_record_file *file, const struct ibs_frame *frame, uint32_t interface);

#endif
