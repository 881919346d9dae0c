/* Text files that people edit. */
#ifndef CLI_TEXT_FILE_H
#define CLI_TEXT_FILE_H

#include <stddef.h>

#include "lib/error.h"

/* The whole file as a new string, without a byte order mark. NULL where it is unreadable, too long or no text. */
char *cli_read_text_file(const char *path, size_t max_size, struct ibs_error *error);

#endif
