/* The listening socket, and libmicrohttpd on it. */
#include "cli/watch/metrics_server.h"

#ifdef IBSCOPE_HAVE_MICROHTTPD

#include <errno.h>
#include <netdb.h>
#include <unistd.h>

#include <microhttpd.h>

#include "cli/render/output.h"
#include "lib/base/late_library.h"

#define LOOPBACK "127.0.0.1"

/* clang-format off */
#define FUNCTIONS(X) \
    X(mhd, MHD_, add_response_header) X(mhd, MHD_, create_response_from_buffer) X(mhd, MHD_, destroy_response) \
    X(mhd, MHD_, queue_response) X(mhd, MHD_, run) X(mhd, MHD_, start_daemon) \
    X(mhd, MHD_, stop_daemon)
/* clang-format on */
IBS_LATE_LIBRARY(mhd, FUNCTIONS);

enum {
    MAX_CONNECTIONS = 64,
    IDLE_SECONDS = 10,
    PACE_US = 10 * 1000,
    ROUNDS = 3 /* to accept, to read and to answer */
};

struct cli_metrics_server {
    struct MHD_Daemon *daemon;
    int64_t served_us;
};

/* NOLINTBEGIN(readability-non-const-parameter): libmicrohttpd sets the signature. */
static enum MHD_Result answer(void *sources, struct MHD_Connection *connection, const char *path, const char *method,
                              G_GNUC_UNUSED const char *version, G_GNUC_UNUSED const char *upload,
                              G_GNUC_UNUSED size_t *upload_size, G_GNUC_UNUSED void **request)
{
    g_autoptr(GString) text = g_string_new(NULL);
    unsigned status = strcmp(path, "/metrics") == 0 ? MHD_HTTP_OK : MHD_HTTP_NOT_FOUND;
    if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
        status = MHD_HTTP_METHOD_NOT_ALLOWED;
    if (status == MHD_HTTP_OK)
        cli_append_metrics(text, sources);
    else
        ibs_append(text, "GET /metrics is all that ibscope serves.\n");
    struct MHD_Response *response = mhd.create_response_from_buffer(text->len, text->str, MHD_RESPMEM_MUST_COPY);
    mhd.add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8");
    enum MHD_Result result = mhd.queue_response(connection, status, response);
    mhd.destroy_response(response);
    return result;
}
/* NOLINTEND(readability-non-const-parameter) */

static struct addrinfo *resolve(const char *address, struct ibs_error *error)
{
    const char *colon = strrchr(address, ':');
    g_autofree char *host = g_strndup(address, colon ? (size_t)(colon - address) : 0);
    uint64_t number = 0;
    if (!ibs_parse_number(colon ? colon + 1 : address, UINT16_MAX, &number) || (strchr(host, ':') && *host != '[')) {
        ibs_fail(error, IBS_FAULT_UNUSABLE, "write PORT or HOST:PORT, such as 9315, 0.0.0.0:9315 or [::1]:9315");
        return NULL;
    }
    g_autofree char *port = g_strdup_printf("%u", (unsigned)number);
    struct addrinfo *found = NULL;
    g_strstrip(g_strdelimit(host, "[]", ' '));
    int failure = getaddrinfo(*host ? host : LOOPBACK, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (failure)
        ibs_fail(error, IBS_FAULT_UNUSABLE, "%s", gai_strerror(failure));
    return failure ? NULL : found;
}

static int listen_at(const struct addrinfo *place, struct ibs_error *error)
{
    int listener = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener >= 0 && setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(listener, place->ai_addr, place->ai_addrlen) == 0 && listen(listener, MAX_CONNECTIONS) == 0)
        return listener;
    ibs_fail(error, IBS_FAULT_UNUSABLE, "cannot listen there (%s): choose another address or port", g_strerror(errno));
    if (listener >= 0)
        close(listener);
    return -1;
}

/* Port 0 is any that is free, so the socket is asked. */
static void announce(int listener)
{
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    char host[NI_MAXHOST];
    char port[NI_MAXSERV];
    if (getsockname(listener, (struct sockaddr *)&bound, &size) == 0 &&
        getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) == 0)
        cli_say(strchr(host, ':') ? "serving http://[%s]:%s/metrics" : "serving http://%s:%s/metrics", host, port);
}

struct cli_metrics_server *cli_metrics_listen(const char *address, const struct cli_metric_sources *sources,
                                              struct ibs_error *error)
{
    if (!ibs_load_library("libmicrohttpd.so.12", mhd_symbols, error))
        return NULL;
    struct addrinfo *place = resolve(address, error);
    if (!place)
        return NULL;
    int listener = listen_at(place, error);
    freeaddrinfo(place);
    if (listener < 0)
        return NULL;
    struct cli_metrics_server server = {
        .daemon = mhd.start_daemon(MHD_USE_AUTO, 0, NULL, NULL, answer, (void *)sources, MHD_OPTION_LISTEN_SOCKET,
                                   listener, MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS,
                                   MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_END)};
    if (!server.daemon) {
        ibs_fail(error, IBS_FAULT_UNUSABLE, "cannot start the HTTP server");
        return NULL;
    }
    announce(listener);
    return g_memdup2(&server, sizeof server);
}

void cli_metrics_serve(struct cli_metrics_server *server)
{
    if (!server || g_get_monotonic_time() - server->served_us < PACE_US)
        return;
    for (int round = 0; round < ROUNDS; round++)
        mhd.run(server->daemon);
    server->served_us = g_get_monotonic_time();
}

void cli_metrics_close(struct cli_metrics_server *server)
{
    if (server)
        mhd.stop_daemon(server->daemon);
    g_free(server);
}

#else

struct cli_metrics_server *cli_metrics_listen(G_GNUC_UNUSED const char *address,
                                              G_GNUC_UNUSED const struct cli_metric_sources *sources,
                                              struct ibs_error *error)
{
    ibs_fail(error, IBS_FAULT_UNUSABLE,
             "this build has no libmicrohttpd, which serves HTTP: install its headers and rebuild");
    return NULL;
}

void cli_metrics_serve(G_GNUC_UNUSED struct cli_metrics_server *server)
{
}

void cli_metrics_close(G_GNUC_UNUSED struct cli_metrics_server *server)
{
}

#endif
