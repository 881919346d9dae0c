/* Recognises iWARP, which is RDMA over TCP, so that it can be named. It is not decoded. */
#ifndef IBS_DISSECTORS_IWARP_H
#define IBS_DISSECTORS_IWARP_H

#include <stdbool.h>
#include <stdint.h>

/* Whether a TCP segment of `size` bytes, of which `captured` can be read, starts with an MPA frame. */
bool ibs_tcp_holds_iwarp(const uint8_t *tcp, uint32_t captured, uint32_t size);

#endif
