/* Packets and headers as read-only Lua values whose fields are decoded when they are asked for.
 *
 * Integers are integers, a mark is true, and addresses, bytes (in hex) and escaped text are strings. FIELD_name is a
 * label; FIELD_flags lists the labels of the bits set, and has each as a key too. A list counts from 1. What is absent
 * is nil, and a name that no packet can have is an error that suggests the right one. */
#ifndef IBS_ALERT_LUA_PROXY_H
#define IBS_ALERT_LUA_PROXY_H

#include "lib/alert/lua/sandbox.h"
#include "lib/events/packet.h"

enum ibs_proxy_option {
    IBS_PROXY_REDACT = 1 << 0,  /* fields with IBS_TRAIT_SECRET read as the string "redacted" */
    IBS_PROXY_GLOBALS = 1 << 1, /* a packet gives the global variables too, to serve as _ENV */
};

/* Pushes a value with `frame`, `time`, `file` (`file` may be NULL), `records` and each header. The name of an SA
 * table's record type gives its first record. */
void ibs_lua_push_packet(lua_State *lua, const struct ibs_packet *packet, const char *file, unsigned options);
/* Call before the packet's bytes go away. A value pushed until now, if a script kept it, raises an error when read. */
void ibs_lua_expire_proxies(lua_State *lua);

#endif
