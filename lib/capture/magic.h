/* Knows a file by its first bytes. */
#ifndef IBS_CAPTURE_MAGIC_H
#define IBS_CAPTURE_MAGIC_H

#include "lib/capture/codec.h"
#include "lib/capture/format.h"
#include "lib/capture/text_input.h"

/* One of `format`, `codec` and `refusal` is set. */
struct ibs_file_type {
    const struct ibs_format *format;
    const struct ibs_codec *codec;
    const char *refusal; /* what the file is, and what to do about it */
    enum ibs_text_kind text;
};

/* NULL where it takes more bytes to tell, which is never so for a `complete` file. */
const struct ibs_file_type *ibs_identify(const uint8_t *bytes, size_t size, bool complete);

#endif
