/* The layouts of NVIDIA's attributes, and which goes with which register. */
#include "dissectors/mad/nvidia.h"

#include "dissectors/mad/attributes.h"

enum {
    DEVICE_INFINISCALE_3 = 0xB924,
    ALL_TRANSPORTS = 0xF,
    LID_STATIC = 2,
    REGISTER_WRITE = 2,
    MTMP_SELECTOR_SIZE = 4
};

/* clang-format off */
const struct ibs_name ibs_register_names[] = {
    {IBS_REGISTER_PPCNT, "PPCNT"}, {IBS_REGISTER_MTMP, "MTMP"},
    {0x5002, "PMLP"}, {0x5004, "PTYS"}, {0x5006, "PAOS"}, {0x5012, "PMAOS"}, {0x5023, "PPLM"}, {0x5027, "SLTP"},
    {0x5028, "SLRG"}, {0x5031, "PDDR"}, {0x503E, "PPHCR"}, {0x9003, "MFSM"}, {0x9009, "MTCAP"}, {0x900C, "MVCR"},
    {0x900D, "MSPS"}, {0x9014, "MCIA"}, {0x9020, "MGIR"}, {0x9021, "MSGI"}, {0x907F, "MCAM"}, {0},
};
/* clang-format on */

static const struct ibs_name register_method_names[] = {{1, "query"}, {REGISTER_WRITE, "write"}, {0}};
static const struct ibs_name pnat_names[] = {{0, "local"}, {1, "InfiniBand"}, {2, "host"}, {3, "out of band"}, {0}};
static const struct ibs_name transport_names[] = {{1, "UD"}, {2, "RC"}, {4, "UC"}, {8, "DC"}, {0}};
static const struct ibs_name lid_state_names[] = {{0, "bounded"}, {1, "free"}, {LID_STATIC, "static"}, {0}};

/* The oldest switches have their software's version there. */
bool ibs_general_info_is_extended(const struct ibs_header *general_info)
{
    const uint8_t *info = general_info->bytes;
    return ibs_general_info_device_id(info) != DEVICE_INFINISCALE_3 && ibs_general_info_fw_extended_major(info);
}

bool ibs_ar_info_adapts(const uint8_t *ar_info)
{
    return ibs_ar_info_enabled(ar_info) && (!ibs_ar_info_by_sl_enabled(ar_info) || ibs_ar_info_sl_mask(ar_info)) &&
           (ibs_ar_info_by_transport_disable(ar_info) & ALL_TRANSPORTS) != ALL_TRANSPORTS;
}

bool ibs_ar_lft_adapts(const uint8_t *block)
{
    for (const uint8_t *entry = block; entry < block + ibs_ar_lft_size; entry += ibs_ar_lft_entry_size)
        if (ibs_be32(entry) && ibs_ar_lft_entry_state(entry) < LID_STATIC)
            return true;
    return false;
}

static bool register_in_modifier(const struct ibs_header *header, struct ibs_value *value)
{
    value->number = header->block & UINT16_MAX;
    return true;
}

static bool other_counters(const struct ibs_header *header, struct ibs_value *value)
{
    if (header->size <= IBS_PPCNT_HEADER_SIZE)
        return false;
    value->bytes += IBS_PPCNT_HEADER_SIZE;
    value->size = header->size - IBS_PPCNT_HEADER_SIZE;
    return true;
}

/* Without readings, only what selects them counts: the zeros of a question are no error rate. */
static void choose_register(struct ibs_header *data, uint32_t id, bool has_readings, bool is_write)
{
    if (id == IBS_REGISTER_PPCNT && data->size >= IBS_PPCNT_HEADER_SIZE) {
        bool is_physical = ibs_ppcnt_grp(data->bytes) == IBS_PPCNT_PHYSICAL_STATISTICS;
        data->layout = is_physical ? &ibs_ppcnt_physical_layout : &ibs_ppcnt_layout;
        data->size = has_readings ? data->size : IBS_PPCNT_HEADER_SIZE;
    } else if (id == IBS_REGISTER_MTMP && !is_write) {
        data->layout = &ibs_mtmp_layout;
        data->size = has_readings ? data->size : ibs_at_most(data->size, MTMP_SELECTOR_SIZE);
    }
}

static bool is_answer(const uint8_t *mad)
{
    return mad && ibs_mad_is_response(mad) && !ibs_mad_status(mad);
}

/* mstflint sends a query as a Set too, so the method is that of the attribute. */
static void choose_in_smp(const struct ibs_header *header, struct ibs_header *inner)
{
    const uint8_t *access = header->bytes;
    choose_register(inner, ibs_smp_register_register_id(access),
                    is_answer(header->mad) && !ibs_smp_register_status(access),
                    ibs_smp_register_method(access) == REGISTER_WRITE);
}

static void choose_in_gmp(const struct ibs_header *header, struct ibs_header *inner)
{
    if (!ibs_gmp_register_block(header->bytes))
        choose_register(inner, header->block & UINT16_MAX, is_answer(header->mad),
                        header->mad && ibs_mad_method(header->mad) == IBS_METHOD_SET);
}

IBS_DEFINE_LAYOUTS(nvidia, IBS_NVIDIA_LAYOUTS);
