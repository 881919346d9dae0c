/* ibscope dump: shows or writes the selected packets. */
#include "cli/input/input.h"
#include "cli/render/output.h"
#include "cli/render/packet_text.h"
#include "cli/render/printer.h"
#include "lib/capture/writer.h"
#include "lib/records/packet_columns.h"
#include "lib/records/record_json.h"

/* What the printer's threads read, on a cache line that nothing writes to. */
struct form {
    _Alignas(64) gboolean verbose;
    gboolean hex, json;
    char **columns;
    const char *const *names, *const *files;
};

struct dump {
    struct form form;
    gboolean all;
    char **typed_columns;
    char *typed_count;
    char *write_path;

    uint64_t limit;
    struct cli_input *input;
    struct cli_printer *printer;
    struct ibs_writer *writer;
    struct ibs_error write_error;
    uint64_t shown;
    ibs_frame_id written; /* the latest frame: the samples of an sFlow datagram share one */
    uint64_t left_out[IBS_CONTENT_COUNT];
};

static bool check_forms(const struct dump *dump)
{
    bool has_columns = dump->typed_columns != NULL;
    if (dump->write_path && (dump->form.verbose || dump->form.hex || dump->form.json || has_columns))
        cli_say("-w writes a capture and prints nothing: leave out -v, -x, -e and --json, or -w");
    else if (has_columns && (dump->form.verbose || dump->form.hex || dump->form.json))
        cli_say("-e prints columns alone: leave out -v, -x and --json, or -e");
    else if (g_strcmp0(dump->write_path, "-") == 0 && cli_output_is_terminal())
        cli_say("a capture is binary, and the output is a terminal: redirect it, or give -w a file name");
    else
        return !dump->write_path || cli_input_allows_output(dump->input, dump->write_path);
    return false;
}

static bool check_options(struct dump *dump)
{
    dump->form.columns = cli_split_values(dump->typed_columns);
    for (char **name = dump->form.columns; *name; name++) {
        struct ibs_error error;
        if (!ibs_check_column(*name, &error)) {
            cli_say("-e: %s", error.message);
            return false;
        }
    }
    return cli_parse_count("-c", dump->typed_count, 1, UINT64_MAX, &dump->limit) && check_forms(dump);
}

static void append_json(GString *text, const struct ibs_packet *packet, const void *context)
{
    const struct form *form = context;
    struct ibs_json json = {.text = text, .files = form->files};
    ibs_json_begin_object(&json, NULL);
    ibs_json_packet_members(&json, packet);
    if (packet->dissection.content != IBS_CONTENT_RDMA)
        ibs_json_string(&json, "content", ibs_content_key(packet->dissection.content));
    if (form->hex) {
        uint32_t size = 0;
        const uint8_t *bytes = cli_packet_bytes(packet, &size);
        ibs_append_char(ibs_json_member(&json, "bytes"), '"');
        ibs_append_hex_bytes(json.text, bytes, size);
        ibs_append_char(json.text, '"');
    }
    ibs_json_end_object(&json);
    ibs_json_end_line(&json);
}

static void append_text(GString *text, const struct ibs_packet *packet, const void *context)
{
    const struct form *form = context;
    cli_append_packet_line(text, packet, form->files);
    if (form->verbose)
        cli_append_packet_fields(text, packet, form->files);
    if (form->hex)
        cli_append_packet_bytes(text, packet);
    if (form->verbose || form->hex)
        ibs_append_char(text, '\n');
}

static void append_columns(GString *text, const struct ibs_packet *packet, const void *context)
{
    const struct form *form = context;
    ibs_append_columns(text, packet, form->names[ibs_frame_file(packet->id)], form->columns);
}

static struct cli_printer *new_printer(struct dump *dump)
{
    struct form *form = &dump->form;
    form->names = cli_input_names(dump->input);
    form->files = cli_input_files(dump->input);
    cli_packet_format format = *form->columns ? append_columns : append_text;
    unsigned threads = cli_output_is_terminal() || dump->write_path ? 1 : ibs_scan_threads(cli_input_scan(dump->input));
    return cli_printer_new(form->json ? append_json : format, form, threads);
}

/* Not before the input has proved to be a capture, so that a mistake costs no existing file. */
static bool open_writer(struct dump *dump)
{
    if (!dump->writer)
        dump->writer = ibs_writer_open(dump->write_path, &dump->write_error);
    return dump->writer != NULL;
}

/* Each of these returns whether to go on. */
static bool show(struct dump *dump, const struct ibs_packet *packet)
{
    if (!dump->write_path)
        return cli_printer_add(dump->printer, packet);
    dump->written = packet->id;
    return open_writer(dump) && ibs_writer_add(dump->writer, &packet->frame, &dump->write_error);
}

static bool take_packet(struct dump *dump, const struct ibs_packet *packet)
{
    if (packet->dissection.content != IBS_CONTENT_RDMA && !dump->all) {
        dump->left_out[packet->dissection.content]++;
        return true;
    }
    if (packet->id == dump->written || !cli_input_selects(dump->input, packet))
        return true;
    return show(dump, packet) && ++dump->shown < dump->limit;
}

static bool take_pause(struct dump *dump)
{
    return !dump->writer || !ibs_scan_is_stream(cli_input_scan(dump->input)) ||
           ibs_writer_flush(dump->writer, &dump->write_error);
}

static void report_left_out(const struct dump *dump)
{
    g_autoptr(GString) kinds = g_string_new(NULL);
    uint64_t total = 0;
    for (enum ibs_content content = 0; content < IBS_CONTENT_COUNT; content++) {
        if (dump->left_out[content])
            g_string_append_printf(kinds, "%s%s: %" G_GUINT64_FORMAT, total ? ", " : "", ibs_content_label(content),
                                   dump->left_out[content]);
        total += dump->left_out[content];
    }
    if (total)
        cli_say("left out %" G_GUINT64_FORMAT " %s not RDMA (%s); --all includes them", total,
                total == 1 ? "frame that is" : "frames that are", kinds->str);
}

static void report(const struct dump *dump)
{
    if (!cli_output_flush())
        return;
    report_left_out(dump);
    if (dump->write_path)
        cli_say("wrote %" G_GUINT64_FORMAT " %s to %s", dump->shown, dump->shown == 1 ? "packet" : "packets",
                g_str_equal(dump->write_path, "-") ? "standard output" : dump->write_path);
    else if (ibs_analysis_counts(cli_input_analysis(dump->input))->frames == 0)
        cli_say("the input holds no frames, or -f dropped them all");
    else if (dump->shown == 0 && cli_input_is_selective(dump->input))
        cli_say("no packet matches the selection");
}

static enum cli_status run(struct dump *dump)
{
    const struct ibs_packet *packet = NULL;
    dump->printer = new_printer(dump);
    for (enum ibs_scan_step step; (step = cli_input_next(dump->input, &packet)) != IBS_SCAN_END;)
        if (!(step == IBS_SCAN_PACKET ? take_packet(dump, packet) : take_pause(dump)))
            cli_input_stop(dump->input);
    cli_printer_close(dump->printer);

    bool usable = cli_input_has_results(dump->input);
    struct ibs_error later_error;
    struct ibs_error *error = dump->write_error.fault ? &later_error : &dump->write_error;
    if (dump->writer || (usable && dump->write_path && !dump->write_error.fault && open_writer(dump)))
        ibs_writer_close(dump->writer, error);
    if (dump->write_error.fault)
        return cli_fail("%s", dump->write_error.message);
    if (usable)
        report(dump);
    return CLI_DONE;
}

enum cli_status cli_dump(int argc, char **argv)
{
    struct dump dump = {.limit = UINT64_MAX};
    const GOptionEntry options[] = {
        {"verbose", 'v', 0, G_OPTION_ARG_NONE, &dump.form.verbose, "Show every field", NULL},
        {"hex", 'x', 0, G_OPTION_ARG_NONE, &dump.form.hex, "Show the packet's bytes", NULL},
        {"field", 'e', 0, G_OPTION_ARG_STRING_ARRAY, &dump.typed_columns, "Print this field as a column; repeatable",
         "FIELD"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &dump.form.json, "Print one JSON object a packet", NULL},
        {"write", 'w', 0, G_OPTION_ARG_FILENAME, &dump.write_path,
         "Write the packets as a capture; - is standard output", "FILE"},
        {"count", 'c', 0, G_OPTION_ARG_STRING, &dump.typed_count, "Stop after N selected packets", "N"},
        {"all", 0, 0, G_OPTION_ARG_NONE, &dump.all, "Include frames that are not RDMA, such as PFC", NULL},
        {0},
    };
    const struct cli_reading_command command = {
        .usage = {"FILE...", "Prints a line for each RDMA packet, which tells what happened in it.",
                  "  ibscope dump job.pcap\n"
                  "  ibscope dump -v -c 1 --attr PortInfo sweep.pcap\n"
                  "  ibscope dump -e frame -e bth.psn --where analysis.retransmission job.pcap\n"
                  "  ibscope dump --qp 0x11 -w one-qp.pcap job.pcap\n"
                  "  ibdump -w - | ibscope dump --qp 0x11 -\n",
                  options},
        .writes_files = true,
        .prints_while_reading = true,
    };
    enum cli_status status = CLI_FAILED;
    dump.input = cli_input_new(&command, argc, argv, &status);
    if (dump.input) {
        cli_input_ask(dump.input, IBS_ASKS_IF_RESENT | IBS_ASKS_WHY);
        status = check_options(&dump) && cli_input_open(dump.input, NULL) ? run(&dump) : CLI_FAILED;
        status = cli_input_close(dump.input, status);
    }
    g_strfreev(dump.form.columns);
    g_strfreev(dump.typed_columns);
    g_free(dump.typed_count);
    g_free(dump.write_path);
    return status;
}
