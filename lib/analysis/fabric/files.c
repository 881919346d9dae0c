/* Reads the topology file and the node name map into the fabric. */
#include "lib/analysis/fabric/files.h"

#include <errno.h>
#include <stdio.h>

#include "lib/analysis/fabric/preload.h"

typedef bool loader(struct ibs_fabric *fabric, const char *text, size_t size, struct ibs_error *error);

/* It may be a pipe, or by mistake a capture of any size. */
static bool read_and_load(const char *path, loader *load, struct ibs_fabric *fabric, struct ibs_error *error)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "%s", g_strerror(errno));
    g_autofree char *text = g_malloc(IBS_MAX_FABRIC_FILE_BYTES + 1);
    size_t size = fread(text, 1, IBS_MAX_FABRIC_FILE_BYTES + 1, file);
    int failure = ferror(file) ? errno : 0;
    (void)fclose(file);
    if (failure)
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "%s", g_strerror(failure));
    if (size > IBS_MAX_FABRIC_FILE_BYTES)
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "it is larger than %d MiB; is this the right file?",
                        IBS_MAX_FABRIC_FILE_MIB);
    return load(fabric, text, size, error);
}

static bool load_file(const char *option, const char *path, loader *load, struct ibs_fabric *fabric,
                      struct ibs_error *error)
{
    struct ibs_error cause;
    return !path || read_and_load(path, load, fabric, &cause) ||
           ibs_fail(error, IBS_FAULT_UNUSABLE, "%s %s: %s", option, path, cause.message);
}

bool ibs_load_fabric_files(struct ibs_fabric *fabric, const char *topology, const char *node_name_map,
                           struct ibs_error *error)
{
    return load_file("node-name-map", node_name_map, ibs_fabric_load_names, fabric, error) &&
           load_file("topology", topology, ibs_fabric_load_topology, fabric, error);
}
