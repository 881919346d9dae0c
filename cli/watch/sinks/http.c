/* HTTP through libcurl. */
#include "cli/watch/sinks/http.h"

#ifdef IBSCOPE_HAVE_CURL

#include <unistd.h>

#include <curl/curl.h>

#include "cli/watch/argument.h"
#include "lib/base/late_library.h"

/* clang-format off */
#define FUNCTIONS(X) \
    X(curl, curl_, easy_cleanup) X(curl, curl_, easy_getinfo) X(curl, curl_, easy_init) \
    X(curl, curl_, easy_setopt) X(curl, curl_, easy_strerror) X(curl, curl_, free) \
    X(curl, curl_, global_cleanup) X(curl, curl_, global_init) X(curl, curl_, multi_add_handle) \
    X(curl, curl_, multi_cleanup) X(curl, curl_, multi_info_read) X(curl, curl_, multi_init) \
    X(curl, curl_, multi_perform) X(curl, curl_, multi_poll) X(curl, curl_, multi_remove_handle) \
    X(curl, curl_, slist_append) X(curl, curl_, slist_free_all) X(curl, curl_, url) \
    X(curl, curl_, url_cleanup) X(curl, curl_, url_get) X(curl, curl_, url_set)
/* clang-format on */
IBS_LATE_LIBRARY(curl, FUNCTIONS);

enum {
    LONGEST_RETRY_AFTER_SECONDS = 3600,
    HTTP_REQUEST_TIMEOUT = 408,
    HTTP_TOO_MANY_REQUESTS = 429
};

struct cli_http {
    struct cli_driver_options *options;
    CURL *request;
    CURLM *transfers; /* so that a cancellation need not wait for the timeout */
    CURLU *url;
    char *host;
    struct curl_slist *headers;
};

/* A server's words are never shown: an error page may repeat the URL, which is the secret of a webhook. */
static size_t drop_body(G_GNUC_UNUSED char *bytes, size_t size, size_t count, G_GNUC_UNUSED void *unused)
{
    return size * count;
}

static bool end_path_with(CURLU *url, const char *ending)
{
    char *path = NULL;
    if (curl.url_get(url, CURLUPART_PATH, &path, 0) != CURLUE_OK)
        return false;
    if (g_str_has_suffix(path, "/"))
        path[strlen(path) - 1] = '\0';
    g_autofree char *whole = g_strconcat(path, g_str_has_suffix(path, ending) ? "" : ending, NULL);
    curl.free(path);
    return curl.url_set(url, CURLUPART_PATH, whole, 0) == CURLUE_OK;
}

static bool set_url(struct cli_http *http, const char *path, struct ibs_error *error)
{
    g_autofree char *url = cli_secret_argument(http->options->target, error);
    if (!url)
        return false;
    const char *scheme = g_uri_peek_scheme(url);
    if (g_strcmp0(scheme, "http") != 0 && g_strcmp0(scheme, "https") != 0)
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "the URL must start with http:// or https://");
    return (curl.url_set(http->url, CURLUPART_URL, url, 0) == CURLUE_OK &&
            curl.url_get(http->url, CURLUPART_HOST, &http->host, 0) == CURLUE_OK &&
            (!path || end_path_with(http->url, path))) ||
           ibs_fail(error, IBS_FAULT_UNUSABLE, "the URL is malformed: check its host and port, and for spaces");
}

/* The portable build's libcurl cannot know where this distribution keeps them. */
static void use_system_certificates(CURL *request)
{
    static const char *const bundles[] = {"/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem",
                                          "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
                                          "/etc/ssl/certs/ca-certificates.crt"};
    size_t i = 0;
    while (i + 1 < G_N_ELEMENTS(bundles) && access(bundles[i], R_OK) != 0)
        i++;
    curl.easy_setopt(request, CURLOPT_CAINFO, bundles[i]);
    curl.easy_setopt(request, CURLOPT_CAPATH, NULL);
}

struct cli_http *cli_http_open(struct cli_driver_options *options, const char *path, struct ibs_error *error)
{
    if (!ibs_load_library("libcurl.so.4", curl_symbols, error))
        return NULL;
    curl.global_init(CURL_GLOBAL_DEFAULT);
    struct cli_http *http = g_new(struct cli_http, 1);
    *http = (struct cli_http){.options = options,
                              .request = curl.easy_init(),
                              .transfers = curl.multi_init(),
                              .url = curl.url(),
                              .headers = curl.slist_append(NULL, "Content-Type: application/json")};
    if (!set_url(http, path, error)) {
        cli_http_close(http);
        return NULL;
    }
    curl.easy_setopt(http->request, CURLOPT_CURLU, http->url);
    curl.easy_setopt(http->request, CURLOPT_HTTPHEADER, http->headers);
    curl.easy_setopt(http->request, CURLOPT_USERAGENT, "ibscope/" IBSCOPE_VERSION);
    curl.easy_setopt(http->request, CURLOPT_NOSIGNAL, 1L);
    curl.easy_setopt(http->request, CURLOPT_TIMEOUT_MS, (long)MAX(options->timeout_ns / 1000000, 1));
    curl.easy_setopt(http->request, CURLOPT_WRITEFUNCTION, drop_body);
    if (IBSCOPE_IS_PORTABLE)
        use_system_certificates(http->request);
    return http;
}

static CURLcode transfer(struct cli_http *http)
{
    int running = 0;
    curl.multi_add_handle(http->transfers, http->request);
    while (curl.multi_perform(http->transfers, &running) == CURLM_OK && running &&
           !atomic_load(&http->options->cancelled))
        curl.multi_poll(http->transfers, NULL, 0, CLI_CANCEL_CHECK_MS, NULL);
    const CURLMsg *done = curl.multi_info_read(http->transfers, &running);
    CURLcode result = done ? done->data.result : CURLE_OPERATION_TIMEDOUT;
    curl.multi_remove_handle(http->transfers, http->request);
    return result;
}

enum cli_outcome cli_http_post(struct cli_http *http, const GString *json, struct ibs_error *error)
{
    curl.easy_setopt(http->request, CURLOPT_POSTFIELDS, json->str);
    CURLcode result = transfer(http);
    if (result != CURLE_OK) {
        ibs_fail(error, IBS_FAULT_UNUSABLE, "%s: %s", http->host, curl.easy_strerror(result));
        return CLI_UNREACHABLE;
    }
    long status = 0;
    curl.easy_getinfo(http->request, CURLINFO_RESPONSE_CODE, &status);
    if (status / 100 == 2)
        return CLI_DELIVERED;
    ibs_fail(error, IBS_FAULT_UNUSABLE, "%s answered with HTTP status %ld", http->host, status);
    curl_off_t seconds = 0;
    curl.easy_getinfo(http->request, CURLINFO_RETRY_AFTER, &seconds);
    http->options->quiet_until_us =
        g_get_monotonic_time() + CLAMP(seconds, 0, LONGEST_RETRY_AFTER_SECONDS) * G_USEC_PER_SEC;
    bool passing = status / 100 == 5 || status == HTTP_REQUEST_TIMEOUT || status == HTTP_TOO_MANY_REQUESTS;
    return passing ? CLI_UNREACHABLE : CLI_REFUSED;
}

void cli_http_close(struct cli_http *http)
{
    curl.easy_cleanup(http->request);
    curl.multi_cleanup(http->transfers);
    curl.url_cleanup(http->url);
    curl.free(http->host);
    curl.slist_free_all(http->headers);
    g_free(http);
    curl.global_cleanup();
}

#else

struct cli_http *cli_http_open(G_GNUC_UNUSED struct cli_driver_options *options, G_GNUC_UNUSED const char *path,
                               struct ibs_error *error)
{
    ibs_fail(error, IBS_FAULT_UNUSABLE, "this build has no libcurl, which sends HTTP: install its headers and rebuild");
    return NULL;
}

/* With nothing opened, neither of these is reached. */
enum cli_outcome cli_http_post(G_GNUC_UNUSED struct cli_http *http, G_GNUC_UNUSED const GString *json,
                               G_GNUC_UNUSED struct ibs_error *error)
{
    g_assert_not_reached();
}

void cli_http_close(G_GNUC_UNUSED struct cli_http *http)
{
    g_assert_not_reached();
}

#endif
