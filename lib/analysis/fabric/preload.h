/* Tells the fabric what the files of infiniband-diags know, before it sees any traffic. The traffic overrules them. */
#ifndef IBS_ANALYSIS_FABRIC_PRELOAD_H
#define IBS_ANALYSIS_FABRIC_PRELOAD_H

#include "lib/analysis/fabric/fabric.h"
#include "lib/base/error.h"

enum {
    IBS_MAX_FABRIC_FILE_MIB = 64,
    IBS_MAX_FABRIC_FILE_BYTES = IBS_MAX_FABRIC_FILE_MIB << 20
};

/* A failure's message starts with the line that it is about, where there is one. What came before it is loaded. */
typedef bool ibs_fabric_loader(struct ibs_fabric *fabric, const char *text, size_t size, struct ibs_error *error);

/* The output of ibnetdiscover. To a map that has nodes it is a later state, unless it is the file that it had last. */
bool ibs_fabric_load_topology(struct ibs_fabric *fabric, const char *text, size_t size, struct ibs_error *error);
/* The same for an input, whose links are then held against those of the same models. */
bool ibs_fabric_judge_topology(struct ibs_fabric *fabric, const char *text, size_t size, struct ibs_error *error);
/* A node name map: a GUID and a name on each line. */
bool ibs_fabric_load_names(struct ibs_fabric *fabric, const char *text, size_t size, struct ibs_error *error);

/* Hexadecimal, with or without "0x" or colons. Other than 16 bare digits with no letter among them are decimal. */
bool ibs_parse_guid(const char *text, uint64_t *guid);

#endif
