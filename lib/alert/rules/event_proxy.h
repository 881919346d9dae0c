/* The event as the Lua value `e`, and the function name(). */
#ifndef IBS_ALERT_RULES_EVENT_PROXY_H
#define IBS_ALERT_RULES_EVENT_PROXY_H

#include "lib/alert/alert.h"
#include "lib/alert/event_text.h"
#include "lib/alert/lua/sandbox.h"

/* What the proxies of one state read. It lives as long as the state. */
struct ibs_event_scope {
    const struct ibs_alert_format *format;
    const struct ibs_event *event; /* NULL between events */
    struct ibs_scene *scene;       /* of that event, once a rule has asked for it */
};

void ibs_event_proxy_open(lua_State *lua, struct ibs_event_scope *scope);
/* Pushes the scope's event. Its user value is `e.match`. */
void ibs_event_proxy_push(lua_State *lua);
/* The proxy at `index` raises an error from now on, should a script have kept it. */
void ibs_event_proxy_expire(lua_State *lua, int index);
/* Whether the name is one of the event's own, as opposed to a packet's. */
bool ibs_event_has_member(const char *name);

#endif
