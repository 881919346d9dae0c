/* What only a host with lasting scripts can see of the Lua binding: kept proxies, secrets, life after a limit. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "dissectors/mad/mad.h"
#include "lib/alert/lua/proxy.h"
#include "lib/sources/source.h"

static struct ibs_error error;

static int open_state(void **state)
{
    *state = ibs_lua_new();
    return 0;
}

static int close_state(void **state)
{
    ibs_lua_free(*state);
    return 0;
}

static enum ibs_lua_result run(lua_State *lua, const char *source)
{
    assert_true(ibs_lua_load(lua, "test", source, strlen(source), &error));
    return ibs_lua_call(lua, 0, 0, &error);
}

static struct ibs_packet smp_with_key(uint8_t *bytes)
{
    ibs_mad_set_base_version(bytes, 1);
    ibs_mad_set_mgmt_class(bytes, IBS_CLASS_SMP);
    ibs_smp_set_m_key(bytes, 0xFEDCBA9876543210);
    return ibs_source_packet(bytes, 1, 2);
}

static void a_kept_proxy_fails_cleanly(void **state)
{
    uint8_t *bytes = g_malloc0(IBS_MAD_BYTES);
    struct ibs_packet packet = smp_with_key(bytes);
    ibs_lua_push_packet(*state, &packet, NULL, 0);
    lua_setglobal(*state, "packet");
    assert_int_equal(run(*state, "kept = packet.smp assert(kept.m_key == 0xfedcba9876543210)"), IBS_LUA_OK);
    ibs_lua_expire_proxies(*state);
    g_free(bytes);
    assert_int_equal(run(*state, "return kept.m_key"), IBS_LUA_FAILED);
    assert_non_null(strstr(error.message, "earlier packet"));
}

static void secrets_can_be_redacted(void **state)
{
    uint8_t bytes[IBS_MAD_BYTES] = {0};
    struct ibs_packet packet = smp_with_key(bytes);
    ibs_lua_push_packet(*state, &packet, NULL, IBS_PROXY_REDACT);
    lua_setglobal(*state, "packet");
    assert_int_equal(run(*state, "assert(packet.smp.m_key == 'redacted')"), IBS_LUA_OK);
}

static void the_state_works_on_after_a_limit(void **state)
{
    assert_int_equal(run(*state, "while true do pcall(function() while true do end end) end"), IBS_LUA_OVER_LIMIT);
    assert_int_equal(run(*state, "pcall(function() local t = {} for i = 1, 1e9 do t[i] = {} end end)"),
                     IBS_LUA_OVER_LIMIT);
    assert_int_equal(run(*state, "assert(not pcall(error, 'x') and #('x'):rep(100000) == 100000)"), IBS_LUA_OK);
    assert_int_equal(lua_gettop(*state), 0);
}

static void bytecode_is_refused(void **state)
{
    assert_int_equal(run(*state, "code = string.dump(function() end)"), IBS_LUA_OK);
    lua_getglobal(*state, "code");
    assert_false(ibs_lua_load(*state, "test", lua_tostring(*state, -1), lua_rawlen(*state, -1), &error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_kept_proxy_fails_cleanly, open_state, close_state),
        cmocka_unit_test_setup_teardown(secrets_can_be_redacted, open_state, close_state),
        cmocka_unit_test_setup_teardown(the_state_works_on_after_a_limit, open_state, close_state),
        cmocka_unit_test_setup_teardown(bytecode_is_refused, open_state, close_state),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
