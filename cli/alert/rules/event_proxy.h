/* The event as the Lua value `e`, and the function name(). */
#ifndef CLI_ALERT_RULES_EVENT_PROXY_H
#define CLI_ALERT_RULES_EVENT_PROXY_H

#include "cli/alert/alert.h"
#include "cli/alert/event.h"
#include "cli/lua/sandbox.h"

/* What the proxies of one state read. It lives as long as the state. */
struct cli_event_scope {
    const struct cli_alert_format *format;
    const struct cli_event *event; /* NULL between events */
    GString *scratch;
};

void cli_event_proxy_open(lua_State *lua, struct cli_event_scope *scope);
/* Pushes the scope's event. Its user value is `e.match`. */
void cli_event_proxy_push(lua_State *lua);
/* The proxy at `index` raises an error from now on, should a script have kept it. */
void cli_event_proxy_expire(lua_State *lua, int index);
/* Whether the name is one of the event's own, as opposed to a packet's. */
bool cli_event_has_member(const char *name);

#endif
