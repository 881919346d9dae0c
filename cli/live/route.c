/* How a port's packets can be had on this machine. */
#include "cli/live/route.h"

#include <string.h>

#include "lib/capture/source.h"

enum cli_route cli_route_to(const struct cli_rdma_device *device)
{
    if (device->soft_roce_interface)
        return CLI_ROUTE_INTERFACE;
    if (ibs_has_rdma_sniffer(device->name))
        return CLI_ROUTE_SNIFFER;
    return device->is_nvidia ? CLI_ROUTE_IBDUMP : CLI_ROUTE_MIRROR;
}

char *cli_shell_word(const char *word)
{
    bool plain = word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-.:")] == '\0';
    return plain ? g_strdup(word) : g_shell_quote(word);
}

char *cli_route_command(const struct cli_rdma_device *device, unsigned port, const char *command)
{
    g_autofree char *name = cli_shell_word(device->name);
    enum cli_route route = cli_route_to(device);
    if (route == CLI_ROUTE_MIRROR)
        return NULL;
    if (route == CLI_ROUTE_IBDUMP)
        return g_strdup_printf("ibdump -d %s -i %u -w - | ibscope %s -", name, port, command);
    return g_strdup_printf("ibscope %s -d %s -i %u", command, name, port);
}
