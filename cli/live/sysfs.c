/* Reads the RDMA devices from sysfs (the kernel's Documentation/ABI/stable/sysfs-class-infiniband). */
#include "cli/live/sysfs.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include "dissectors/bytes.h"
#include "lib/base/text.h"

enum {
    P_KEY_PARTITION = 0x7FFF
};

static char *class_folder(const char *class)
{
    const char *root = secure_getenv("SYSFS_PATH");
    return g_build_filename(root ? root : "/sys", "class", class, NULL);
}

/* NULL where it is missing, empty or, as for unused GID entries, refuses to be read. */
static char *read_attribute(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) && *g_strstrip(text) ? g_steal_pointer(&text) : NULL;
}

static char *read_table_entry(const char *folder, const char *table, unsigned index)
{
    g_autofree char *name = g_strdup_printf("%s/%u", table, index);
    return read_attribute(folder, name);
}

/* "4: ACTIVE" gives "ACTIVE". */
static char *read_state(const char *folder, const char *name)
{
    g_autofree char *text = read_attribute(folder, name);
    const char *colon = text ? strstr(text, ": ") : NULL;
    return g_strdup(colon ? colon + 2 : text);
}

/* -1 where there is none. */
static int read_number(const char *folder, const char *name)
{
    g_autofree char *text = read_attribute(folder, name);
    uint64_t number = 0;
    return text && ibs_parse_number(text, INT_MAX, &number) ? (int)number : -1;
}

/* "b859:9f03:00d4:1f2a" is written as the low half of a GID is. 0 where there is none. */
static uint64_t read_guid(const char *folder, const char *name)
{
    g_autofree char *text = read_attribute(folder, name);
    g_autofree char *as_gid = g_strconcat("::", text, NULL);
    uint8_t gid[16];
    return inet_pton(AF_INET6, as_gid, gid) == 1 ? ibs_be64(gid + 8) : 0;
}

static int compare_names(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

static GPtrArray *list_folder(const char *folder, const char *name)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
    for (const char *entry = NULL; listing && (entry = g_dir_read_name(listing));)
        g_ptr_array_add(names, g_strdup(entry));
    g_ptr_array_sort(names, compare_names);
    return names;
}

static GArray *list_numbers(const char *folder, const char *name)
{
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(unsigned));
    g_autoptr(GPtrArray) names = list_folder(folder, name);
    uint64_t number = 0;
    for (guint i = 0; i < names->len; i++)
        if (ibs_parse_number(names->pdata[i], UINT_MAX, &number))
            g_array_append_vals(numbers, &(unsigned){(unsigned)number}, 1);
    return numbers;
}

static GArray *array_of(guint element_size, GDestroyNotify clear)
{
    GArray *array = g_array_new(FALSE, FALSE, element_size);
    g_array_set_clear_func(array, clear);
    return array;
}

static void clear_gid(void *gid)
{
    g_free(((struct cli_gid *)gid)->interface);
}

/* An unused entry is all zeros or, on InfiniBand, a subnet prefix with no GUID. */
static bool parse_gid_in_use(const char *text, uint8_t bytes[16])
{
    static const uint8_t zeros[8];
    return text && inet_pton(AF_INET6, text, bytes) == 1 && memcmp(bytes + 8, zeros, sizeof zeros) != 0;
}

static unsigned roce_version(const char *type, bool on_ethernet)
{
    if (g_strcmp0(type, "RoCE v2") == 0)
        return 2;
    return on_ethernet && g_strcmp0(type, "IB/RoCE v1") == 0 ? 1 : 0;
}

static GArray *read_gids(const char *folder, bool on_ethernet)
{
    GArray *gids = array_of(sizeof(struct cli_gid), clear_gid);
    g_autoptr(GArray) indexes = list_numbers(folder, "gids");
    for (guint i = 0; i < indexes->len; i++) {
        struct cli_gid gid = {.index = g_array_index(indexes, unsigned, i)};
        g_autofree char *text = read_table_entry(folder, "gids", gid.index);
        if (!parse_gid_in_use(text, gid.bytes))
            continue;
        g_autofree char *type = read_table_entry(folder, "gid_attrs/types", gid.index);
        gid.roce_version = roce_version(type, on_ethernet);
        gid.interface = read_table_entry(folder, "gid_attrs/ndevs", gid.index);
        g_array_append_val(gids, gid);
    }
    return gids;
}

static GArray *read_p_keys(const char *folder)
{
    GArray *p_keys = array_of(sizeof(struct cli_p_key), NULL);
    g_autoptr(GArray) indexes = list_numbers(folder, "pkeys");
    for (guint i = 0; i < indexes->len; i++) {
        unsigned index = g_array_index(indexes, unsigned, i);
        g_autofree char *text = read_table_entry(folder, "pkeys", index);
        uint64_t value = 0;
        if (text && ibs_parse_number(text, UINT16_MAX, &value) && value & P_KEY_PARTITION)
            g_array_append_vals(p_keys, &(struct cli_p_key){index, (uint16_t)value}, 1);
    }
    return p_keys;
}

static void clear_port(void *opaque)
{
    struct cli_rdma_port *port = opaque;
    g_free(port->state);
    g_free(port->physical_state);
    g_free(port->rate);
    g_free(port->link_layer);
    g_array_unref(port->gids);
    g_array_unref(port->p_keys);
}

static struct cli_rdma_port read_port(const char *device_folder, unsigned number)
{
    g_autofree char *folder = g_strdup_printf("%s/ports/%u", device_folder, number);
    struct cli_rdma_port port = {.number = number,
                                 .state = read_state(folder, "state"),
                                 .physical_state = read_state(folder, "phys_state"),
                                 .rate = read_attribute(folder, "rate"),
                                 .link_layer = read_attribute(folder, "link_layer"),
                                 .p_keys = read_p_keys(folder)};
    bool on_ethernet = g_strcmp0(port.link_layer, "Ethernet") == 0;
    port.gids = read_gids(folder, on_ethernet);
    port.lid = on_ethernet ? -1 : read_number(folder, "lid");
    port.sm_lid = on_ethernet ? -1 : read_number(folder, "sm_lid");
    return port;
}

static void clear_device(void *opaque)
{
    struct cli_rdma_device *device = opaque;
    g_free(device->name);
    g_free(device->board_id);
    g_free(device->description);
    g_free(device->firmware);
    g_free(device->soft_roce_interface);
    g_array_unref(device->ports);
}

static struct cli_rdma_device read_device(const char *class, const char *name)
{
    g_autofree char *folder = g_build_filename(class, name, NULL);
    struct cli_rdma_device device = {.name = g_strdup(name),
                                     .board_id = read_attribute(folder, "board_id"),
                                     .description = read_attribute(folder, "node_desc"),
                                     .firmware = read_attribute(folder, "fw_ver"),
                                     .node_guid = read_guid(folder, "node_guid"),
                                     .system_image_guid = read_guid(folder, "sys_image_guid"),
                                     .soft_roce_interface = read_attribute(folder, "parent"), /* only rxe has it */
                                     .ports = array_of(sizeof(struct cli_rdma_port), clear_port)};
    g_autofree char *pci_vendor = read_attribute(folder, "device/vendor");
    device.is_nvidia = pci_vendor ? strcmp(pci_vendor, "0x15b3") == 0 : g_str_has_prefix(name, "mlx");
    g_autoptr(GArray) numbers = list_numbers(folder, "ports");
    for (guint i = 0; i < numbers->len; i++) {
        struct cli_rdma_port port = read_port(folder, g_array_index(numbers, unsigned, i));
        g_array_append_val(device.ports, port);
    }
    return device;
}

GArray *cli_read_rdma_devices(void)
{
    GArray *devices = array_of(sizeof(struct cli_rdma_device), clear_device);
    g_autofree char *class = class_folder("infiniband");
    g_autoptr(GPtrArray) names = list_folder(class, NULL);
    for (guint i = 0; i < names->len; i++) {
        struct cli_rdma_device device = read_device(class, names->pdata[i]);
        g_array_append_val(devices, device);
    }
    return devices;
}

const struct cli_rdma_device *cli_find_rdma_device(const GArray *devices, const char *name)
{
    for (guint i = 0; i < devices->len; i++)
        if (!name || strcmp(g_array_index(devices, struct cli_rdma_device, i).name, name) == 0)
            return &g_array_index(devices, struct cli_rdma_device, i);
    return NULL;
}

const struct cli_rdma_port *cli_find_rdma_port(const struct cli_rdma_device *device, uint64_t number)
{
    for (guint i = 0; i < device->ports->len; i++)
        if (g_array_index(device->ports, struct cli_rdma_port, i).number == number)
            return &g_array_index(device->ports, struct cli_rdma_port, i);
    return NULL;
}

bool cli_rdma_port_has_interface(const struct cli_rdma_device *device, const struct cli_rdma_port *port,
                                 const char *interface)
{
    for (guint i = 0; i < port->gids->len; i++)
        if (g_strcmp0(g_array_index(port->gids, struct cli_gid, i).interface, interface) == 0)
            return true;
    g_autofree char *class = class_folder("net");
    g_autofree char *folder = g_build_filename(class, interface, NULL);
    g_autofree char *adapter = g_build_filename(folder, "device", "infiniband", device->name, NULL);
    int index = read_number(folder, "dev_port"); /* counts from 0 */
    return g_file_test(adapter, G_FILE_TEST_EXISTS) &&
           (device->ports->len == 1 || (unsigned)MAX(index, 0) + 1 == port->number);
}
