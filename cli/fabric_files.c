/* Reads the topology file and the node name map into the fabric. */
#include "cli/fabric_files.h"

#include <errno.h>
#include <stdio.h>

#include "cli/render/output.h"
#include "lib/analysis/fabric/preload.h"

enum {
    MAX_FILE_MIB = 64,
    MAX_FILE_BYTES = MAX_FILE_MIB << 20
};

typedef bool loader(struct ibs_fabric *fabric, const char *text, size_t size, struct ibs_error *error);

/* It may be a pipe, or by mistake a capture of any size. */
static bool read_and_load(const char *path, loader *load, struct ibs_fabric *fabric, struct ibs_error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "%s", g_strerror(errno));
    g_autofree char *text = g_malloc(MAX_FILE_BYTES + 1);
    size_t size = fread(text, 1, MAX_FILE_BYTES + 1, file);
    int failure = ferror(file) ? errno : 0;
    (void)fclose(file);
    if (failure)
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "%s", g_strerror(failure));
    if (size > MAX_FILE_BYTES)
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "it is larger than %d MiB; is this the right file?", MAX_FILE_MIB);
    return load(fabric, text, size, error);
}

static bool load_file(const char *option, const char *path, loader *load, struct ibs_fabric *fabric)
{
    struct ibs_error error;
    if (!path || read_and_load(path, load, fabric, &error))
        return true;
    cli_say("%s %s: %s", option, path, error.message);
    return false;
}

bool cli_fabric_files_load(const struct cli_fabric_files *files, struct ibs_fabric *fabric)
{
    return load_file("--node-name-map", files->node_name_map, ibs_fabric_load_names, fabric) &&
           load_file("--topology", files->topology, ibs_fabric_load_topology, fabric);
}

void cli_fabric_files_clear(struct cli_fabric_files *files)
{
    g_clear_pointer(&files->topology, g_free);
    g_clear_pointer(&files->node_name_map, g_free);
}
