/* The sinks "webhook" and "slack": one POST for each alert. */
#include "cli/watch/alert_line.h"
#include "cli/watch/sinks/http.h"
#include "lib/alert/alert_record.h"
#include "lib/records/json.h"

struct webhook {
    struct cli_http *http;
    const struct ibs_alert_format *format;
};

static void *open_webhook(struct cli_driver_options *options, struct ibs_error *error)
{
    struct webhook webhook = {cli_http_open(options, NULL, error), options->format};
    return webhook.http ? g_memdup2(&webhook, sizeof webhook) : NULL;
}

static enum cli_outcome post_json(void *state, struct ibs_alert *const *alerts, size_t *count, struct ibs_error *error)
{
    const struct webhook *webhook = state;
    g_autoptr(GString) body = g_string_new(NULL);
    *count = 1;
    ibs_append_alert_json(body, alerts[0], webhook->format);
    return cli_http_post(webhook->http, body, error);
}

/* Slack makes links and mentions of what stands between angle brackets, and formats the rest unless told not to. */
static enum cli_outcome post_chat(void *state, struct ibs_alert *const *alerts, size_t *count, struct ibs_error *error)
{
    const struct webhook *webhook = state;
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(GString) body = g_string_new(NULL);
    *count = 1;
    cli_append_alert_line(line, alerts[0], webhook->format, false);
    g_string_replace(line, "&", "&amp;", 0);
    g_string_replace(line, "<", "&lt;", 0);
    g_string_replace(line, ">", "&gt;", 0);

    struct ibs_json json = {.text = body};
    ibs_json_begin_object(&json, NULL);
    ibs_json_string(&json, "text", line->str);
    ibs_json_bool(&json, "mrkdwn", false);
    ibs_json_bool(&json, "unfurl_links", false);
    ibs_json_bool(&json, "unfurl_media", false);
    ibs_json_end_object(&json);
    return cli_http_post(webhook->http, body, error);
}

static void close_webhook(void *state)
{
    cli_http_close(((struct webhook *)state)->http);
    g_free(state);
}

const struct cli_driver cli_webhook_driver = {.kind = "webhook",
                                              .needs = "https://example.org/hook",
                                              .rate = "60/min",
                                              .open = open_webhook,
                                              .send = post_json,
                                              .close = close_webhook};
const struct cli_driver cli_slack_driver = {.kind = "slack",
                                            .needs = "@/etc/ibscope/slack-url",
                                            .rate = "10/min",
                                            .open = open_webhook,
                                            .send = post_chat,
                                            .close = close_webhook};
