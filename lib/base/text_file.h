/* Text files that people edit. */
#ifndef IBS_BASE_TEXT_FILE_H
#define IBS_BASE_TEXT_FILE_H

#include <stddef.h>

#include "lib/base/error.h"

/* The whole file as a new string, without a byte order mark. NULL where it is unreadable, too long or no text. */
char *ibs_read_text_file(const char *path, size_t max_size, struct ibs_error *error);

#endif
