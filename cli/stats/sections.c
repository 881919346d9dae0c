/* Gathers the selected rows of each section. */
#include "cli/stats/sections.h"

void cli_sections_init(struct cli_section sections[CLI_SECTIONS], const struct cli_input *input,
                       const struct cli_chosen *chosen)
{
    static const struct cli_section_type *const types[CLI_SECTIONS] = {
        [CLI_CONNECTIONS] = &cli_connections_section,   [CLI_PAUSES] = &cli_pauses_section,
        [CLI_TRANSACTIONS] = &cli_transactions_section, [CLI_REQUESTERS] = &cli_requesters_section,
        [CLI_NOTICES] = &cli_notices_section,
    };
    const struct ibs_analysis *analysis = cli_input_analysis(input);
    for (size_t kind = 0; kind < CLI_SECTIONS; kind++) {
        const struct cli_section_type *type = types[kind];
        GPtrArray *rows = type->collect(analysis);
        size_t count = 0;
        for (guint i = 0; i < rows->len; i++)
            if (type->is_chosen(chosen, rows->pdata[i]))
                rows->pdata[count++] = rows->pdata[i];
        sections[kind] = (struct cli_section){type,
                                              {ibs_schema_for(analysis, type->columns, 0), type->view, count,
                                               cli_pointer_record, rows, type->add_json, ibs_input_files(input)}};
    }
}

void cli_sections_clear(struct cli_section sections[CLI_SECTIONS])
{
    for (size_t kind = 0; kind < CLI_SECTIONS; kind++)
        g_ptr_array_unref(sections[kind].table.rows);
}
