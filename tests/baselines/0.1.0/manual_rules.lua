rule "bad_cable" {
  on = "notice", traps = {129},
  threshold = 3, within = "10min", resolve_after = "1h",
  severity = "critical", message = "{where}: replace this cable.",
}
rule "storage_partition" {
  on = "notice", traps = {257, 259}, severity = "critical",
  when = function(e) return e.notice.details.key & 0x7fff == 0x0a21 end,
  message = function(e) return name(e.lid) .. " tried the storage partition" end,
}

rule "sa_flood" {
  on = "mad", threshold = 1000, within = 1, resolve_after = 30, severity = "warning",
  when = function(e) return e.mad.attribute_id_name == "PathRecord" and e.mad.response == 0 end,
  message = "{where} asks for a thousand paths a second.",
}
rule "congested_port" {
  on = "counters", severity = "warning", message = "{where}: waited {match} ticks a second to send.",
  when = function(e)
    local before, age = remember("wait " .. e.source, e.port_counters.port_xmit_wait)
    local rate = before and age > 0 and (e.port_counters.port_xmit_wait - before) // age
    return rate and rate > 1e6 and math.tointeger(rate)
  end,
}
silence { rule = "trap", traps = {66, 67} }
silence { where = "*leaf02*", starts = "2030-01-31T08:00:00+01:00", ends = "2030-01-31T12:00:00+01:00" }
