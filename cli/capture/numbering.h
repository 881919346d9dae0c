/* Numbered names: "dir/job.pcap" gives "dir/job-00000001.pcap" and on. */
#ifndef CLI_CAPTURE_NUMBERING_H
#define CLI_CAPTURE_NUMBERING_H

#include <stdint.h>

#include "lib/base/error.h"

char *cli_numbered_path(const char *path, uint64_t number);
/* Numbers go on from those of earlier runs, so that a recorder which restarts never overwrites its evidence. */
uint64_t cli_next_number(const char *path);
/* Where `path` is or links to a file that holds anything, gives that file the next numbered name, and says so. */
bool cli_move_aside(const char *path, struct ibs_error *error);

#endif
