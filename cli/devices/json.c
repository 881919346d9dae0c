/* The columns of the survey of devices. What is not known is left out. */
#include "cli/devices/survey.h"
#include "cli/live/route.h"
#include "lib/records/record_json.h"

static bool take_text(struct ibs_cell *cell, char *text)
{
    if (!text)
        return false;
    ibs_append(cell->text, text);
    g_free(text);
    return true;
}

static bool read_limit(const void *attributes, struct ibs_cell *cell)
{
    if (cell->index >= CLI_DEVICE_LIMITS)
        return false;
    const struct cli_device_limit *limit = &((const struct cli_device_attributes *)attributes)->limits[cell->index];
    cell->key = limit->key;
    cell->pointer = &limit->value;
    return true;
}

IBS_WORDS_READER(read_gid, ibs_append_gid)
IBS_READER(has_answered, struct cli_device_identity, (cell->pointer = &it->attributes, !it->problem))
IBS_READER(read_interface_command, struct cli_interface, take_text(cell, cli_interface_command(it)))

/* A port's command depends on its device, so each entry is the device itself, read at the cell's index. */
IBS_READER(has_port, struct cli_rdma_device, cell->index < it->ports->len)
#define PORT_OF(device) g_array_index((device)->ports, struct cli_rdma_port, cell->index)
IBS_READER(read_port, struct cli_rdma_device, (cell->pointer = &PORT_OF(it), true))
IBS_READER(read_port_command, struct cli_rdma_device,
           take_text(cell, cli_route_command(it, PORT_OF(it).number, "capture")))

/* The schema's context is the survey. */
static bool read_identity(const void *record, struct ibs_cell *cell)
{
    const struct cli_survey *survey = cell->context;
    const struct cli_rdma_device *device = record;
    cell->pointer = &survey->identities[device - &g_array_index(survey->devices, struct cli_rdma_device, 0)];
    return true;
}

/* clang-format off */
#define KNOWN .traits = IBS_COLUMN_OPTIONAL
#define NOT_0 .traits = IBS_COLUMN_SPARSE

static const struct ibs_column gid_columns[] = {
    {"index",        IBS_UNIT_IDENTIFIER, IBS_MEMBER(struct cli_gid, index)},
    {"gid",          IBS_UNIT_TEXT,       IBS_MEMBER(struct cli_gid, bytes), read_gid},
    {"roce_version", IBS_UNIT_IDENTIFIER, IBS_MEMBER(struct cli_gid, roce_version), NOT_0},
    {"interface",    IBS_UNIT_TEXT,       IBS_MEMBER(struct cli_gid, interface), KNOWN},
    {0},
};

static const struct ibs_column p_key_columns[] = {
    {"index", IBS_UNIT_IDENTIFIER, IBS_MEMBER(struct cli_p_key, index)},
    {"p_key", IBS_UNIT_IDENTIFIER, IBS_MEMBER(struct cli_p_key, value)},
    {0},
};

#define PORT(member) IBS_MEMBER(struct cli_rdma_port, member)
static const struct ibs_column port_columns[] = {
    {"port",           IBS_UNIT_IDENTIFIER, PORT(number)},
    {"state",          IBS_UNIT_TEXT,       PORT(state), KNOWN},
    {"physical_state", IBS_UNIT_TEXT,       PORT(physical_state), KNOWN},
    {"rate",           IBS_UNIT_TEXT,       PORT(rate), KNOWN},
    {"link_layer",     IBS_UNIT_TEXT,       PORT(link_layer), KNOWN},
    {"lid",            IBS_UNIT_IDENTIFIER, PORT(lid), KNOWN},
    {"sm_lid",         IBS_UNIT_IDENTIFIER, PORT(sm_lid), KNOWN},
    {"gids",           IBS_UNIT_LIST,       PORT(gids), .members = gid_columns},
    {"p_keys",         IBS_UNIT_LIST,       PORT(p_keys), .members = p_key_columns},
    {0},
};

static const struct ibs_column device_port_columns[] = {
    {"",                IBS_UNIT_GROUP, .read = read_port, port_columns},
    {"capture_command", IBS_UNIT_TEXT,  .read = read_port_command},
    {0},
};

#define ATTRIBUTE(member) IBS_MEMBER(struct cli_device_attributes, member)
static const struct ibs_column limits[] = {{"", IBS_UNIT_COUNT, .storage = IBS_STORED_U64}, {0}};
static const struct ibs_column answer_columns[] = {
    {"vendor_id",      IBS_UNIT_IDENTIFIER, ATTRIBUTE(vendor_id)},
    {"vendor_part_id", IBS_UNIT_IDENTIFIER, ATTRIBUTE(vendor_part_id)},
    {"hw_ver",         IBS_UNIT_IDENTIFIER, ATTRIBUTE(hardware_version)},
    {"",               IBS_UNIT_MAP,        .read = read_limit, limits},
    {"atomic_cap",     IBS_UNIT_TEXT,       ATTRIBUTE(atomic_cap)},
    {0},
};

#define IDENTITY(member) IBS_MEMBER(struct cli_device_identity, member)
static const struct ibs_column identity_columns[] = {
    {"fw_ver",         IBS_UNIT_TEXT,  IDENTITY(attributes.firmware), KNOWN},
    {"node_guid",      IBS_UNIT_HEX64, IDENTITY(attributes.node_guid), NOT_0},
    {"sys_image_guid", IBS_UNIT_HEX64, IDENTITY(attributes.system_image_guid), NOT_0},
    {"query_error",    IBS_UNIT_TEXT,  IDENTITY(problem), KNOWN},
    {"",               IBS_UNIT_GROUP, .read = has_answered, answer_columns},
    {0},
};

#define DEVICE(member) IBS_MEMBER(struct cli_rdma_device, member)
static const struct ibs_column device_columns[] = {
    {"name",                IBS_UNIT_TEXT,  DEVICE(name)},
    {"description",         IBS_UNIT_TEXT,  DEVICE(description), KNOWN},
    {"board_id",            IBS_UNIT_TEXT,  DEVICE(board_id), KNOWN},
    {"soft_roce_interface", IBS_UNIT_TEXT,  DEVICE(soft_roce_interface), KNOWN},
    {"",                    IBS_UNIT_GROUP, .read = read_identity, identity_columns},
    {"ports",               IBS_UNIT_LIST,  .read = has_port, device_port_columns},
    {0},
};

static const struct ibs_column interface_columns[] = {
    {"name",            IBS_UNIT_TEXT,    IBS_MEMBER(struct cli_interface, name)},
    {"up",              IBS_UNIT_BOOLEAN, IBS_MEMBER(struct cli_interface, up)},
    {"addresses",       IBS_UNIT_LIST,    IBS_MEMBER(struct cli_interface, addresses), .members = ibs_text_entries},
    {"capture_command", IBS_UNIT_TEXT,    .read = read_interface_command},
    {0},
};

static const struct ibs_column survey_columns[] = {
    {"devices",    IBS_UNIT_LIST, IBS_MEMBER(struct cli_survey, devices), .members = device_columns},
    {"interfaces", IBS_UNIT_LIST, IBS_MEMBER(struct cli_survey, interfaces), .members = interface_columns},
    {0},
};
/* clang-format on */

void cli_survey_append_json(const struct cli_survey *survey, GString *text)
{
    struct ibs_json json = {.text = text};
    ibs_json_begin_object(&json, NULL);
    ibs_json_number(&json, "schema", 1);
    ibs_json_record_members(&json, &(struct ibs_schema){survey_columns, .context = survey}, survey);
    ibs_json_end_object(&json);
    ibs_json_end_line(&json);
}
