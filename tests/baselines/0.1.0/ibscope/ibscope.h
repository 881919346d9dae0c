/* libibscope: decodes and analyses InfiniBand and RoCE captures. Link with `pkg-config --libs ibscope`.
 *
 * The library keeps no global state, and neither prints nor exits. Like GLib, on which it stands, it aborts when memory
 * runs out. One thread at a time may use a capture and its records; separate captures are independent. */
#ifndef IBSCOPE_IBSCOPE_H
#define IBSCOPE_IBSCOPE_H

#include <ibscope/capture.h>
#include <ibscope/record.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The version of the library in use, such as "0.1.0". */
const char *ibs_version(void);

#ifdef __cplusplus
}
#endif

#endif
