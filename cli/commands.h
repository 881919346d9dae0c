/* The subcommands. Each takes its own name as argv[0] and returns an exit status. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

enum cli_status {
    CLI_DONE = 0,
    CLI_FAIL_ON_REACHED = 1,
    CLI_FAILED = 2,
    CLI_INPUT_DAMAGED = 3,
    CLI_ALERTS_UNDELIVERED = 4,
};

/* Where several statuses apply, the first of 2, 4, 3, 1 wins. */
static inline enum cli_status cli_worse_status(enum cli_status a, enum cli_status b)
{
    static const int rank[] = {
        [CLI_DONE] = 0,   [CLI_FAIL_ON_REACHED] = 1, [CLI_INPUT_DAMAGED] = 2, [CLI_ALERTS_UNDELIVERED] = 3,
        [CLI_FAILED] = 4,
    };
    return rank[a] >= rank[b] ? a : b;
}

enum cli_status cli_capture(int argc, char **argv);
enum cli_status cli_devices(int argc, char **argv);
enum cli_status cli_dump(int argc, char **argv);
enum cli_status cli_explain(int argc, char **argv);
enum cli_status cli_fabric(int argc, char **argv);
enum cli_status cli_fields(int argc, char **argv);
enum cli_status cli_locate(int argc, char **argv);
enum cli_status cli_report(int argc, char **argv);
enum cli_status cli_stats(int argc, char **argv);
enum cli_status cli_watch(int argc, char **argv);

#endif
