-- The rules that `ibscope watch` starts with. `ibscope watch --print-rules` prints this file.
--
-- A file given with --rules can add rules, change members of these, and silence alerts:
--
--     rule "link_flap" { threshold = 10 }
--     rule "counter_errors" { enabled = false }
--     silence { rule = "trap", traps = {66, 67} }

-- Traps and notices ---------------------------------------------------------------------------------------------------

local advice = {
  [64] = "Nothing to do if a host was started or plugged in.",
  [65] = "Unless it was shut down, check the host and its cable.",
  [66] = "Nothing to do.",
  [67] = "Nothing to do.",
  [68] = "Check the SM's log for the link or switch that was lost.",
  [69] = "Nothing to do; connections may pause while they move.",
  [128] = "See which port with iblinkinfo.",
  [129] = "Read the port's symbol errors with perfquery, and reseat or replace its cable.",
  [130] = "Check that both ends of the link agree on MTU and VLs, then its cable.",
  [131] = "The far end sends no flow control: check that it is alive, and the operational VLs at both ends.",
  [144] = "Nothing to do if a service, a driver or an SM was started or stopped there.",
  [145] = "Check whether hardware or firmware was replaced there.",
  [256] = "Look for a rogue SM, or a tool without the M_Key, on %s.",
  [257] = "Check the partitions of %s.",
  [258] = "Check the Q_Key that the application uses on %s.",
  [259] = "Check the partitions of %s.",
}

local function sender(e)
  if e.notice.details.lid == 0xffff then return "the far end of the directed route" end
  return name(e.lid)
end

-- Up to trap 131, the details say no more than `e.where` does.
local function what(e)
  local trap = e.trap
  if not advice[trap] or trap > 131 then return e.summary end
  local notice = e.notice
  return ("trap %d (%s) from lid %d"):format(trap, notice.trap_number_name, notice.issuer_lid)
end

local function advise(e)
  local trap = e.trap
  if not advice[trap] then return "Look it up in the manual of the device that sent it." end
  if trap == 128 and e.cable then return "The link last seen to change there is " .. e.cable .. "." end
  return trap >= 256 and advice[trap]:format(sender(e)) or advice[trap]
end

-- Every notice. The first is sent at once, and its repeats are folded.
rule "trap" {
  on = "notice",
  message = function(e) return e.where .. ": " .. what(e) .. ". " .. advise(e) end,
}

rule "trap_storm" {
  on = "notice", threshold = 10, gap = 5, resolve_after = 5, severity = "error",
  message = function(e) return e.where .. ": a storm of " .. what(e) .. ". Mend or disable what causes it." end,
  resolved = "the storm is over",
}

rule "link_flap" {
  on = "notice", traps = {128}, threshold = 5, within = 60, resolve_after = 60, severity = "error",
  message = function(e)
    local cure = e.cable and "Reseat or replace the cable of " .. e.cable
      or "Find the port by LinkDowned in ibqueryerrors, and reseat or replace its cable"
    return e.where .. ": a link keeps going down and up. " .. cure .. "."
  end,
  resolved = "its links are steady again",
}

-- By the sender, whichever ports refused it.
rule "key_violations" {
  on = "notice", traps = {256, 257, 258, 259}, threshold = 5, within = 60, resolve_after = 60, severity = "error",
  source = "lid:{lid}", where = sender,
  message = function(e)
    return ("%s: keeps sending wrong keys, last refused by %s. %s"):format(sender(e), e.where, advise(e))
  end,
  resolved = "it sends no more wrong keys",
}

-- Links, where a sweep or --query-ports shows which port a trap 128 meant ---------------------------------------------

rule "link_down" {
  on = "change", kinds = {"link_down", "link_up", "link_bounced"}, severity = "warning",
  when = function(e) return e.kind == "link_down" end,
  resolve_when = function() return true end,
  message = "{where}: the link went down. Unless it was unplugged or shut down, check the cable and the far end.",
  resolved = "the link is up again",
}

rule "link_bounced" {
  on = "change", kinds = {"link_bounced"}, severity = "warning",
  message = "{where}: the link went down and came back. Read its error counters with perfquery.",
}

-- Subnet managers -----------------------------------------------------------------------------------------------------

local function is_master(e) return e.kind == "answered" and e.state == "master" end

rule "sm_change" {
  on = "sm", severity = "warning",
  when = function(e)
    if not is_master(e) then return false end
    local before = remember("master", e.guid or e.lid)
    return before ~= (e.guid or e.lid) and before
  end,
  message = function(e)
    return ("%s: now the master SM, in place of %s. Unless this was planned, read the logs of both."):format(
      e.where, name(e.match))
  end,
}

-- One SM, then another, then the first again say that they are master, and neither was seen to give way.
rule "two_masters" {
  on = "sm", source = "subnet", resolve_after = 60, severity = "critical",
  when = function(e)
    if not e.guid then return false end
    local _, own_age = remember("claim of " .. e.guid, is_master(e) or nil)
    if not is_master(e) then return false end
    local rival = remember("last claimant", e.guid)
    if not (own_age and own_age <= 60 and rival ~= e.guid and recall("claim of " .. rival)) then return false end
    remember("rival of " .. e.guid, rival)
    remember("rival of " .. rival, e.guid)
    return rival
  end,
  resolve_when = function(e) return e.guid and not is_master(e) and remember("rival of " .. e.guid, nil) end,
  message = function(e)
    return ("%s and %s are both master SM. Stop one, and check that their SM_Keys agree."):format(
      e.where, name(e.match))
  end,
  resolved = "there is one master SM again",
}

rule "sm_silent" {
  on = "sm", source = "master", severity = "critical",
  when = function(e) return e.state == "master" and e.missed >= 2 end,
  resolve_when = is_master,
  message = "{where}: the master SM has stopped answering. Check its process and its link, and that a standby \z
             takes over.",
  resolved = "the master SM answers again, or another has taken over",
}

-- Error counters ------------------------------------------------------------------------------------------------------

local error_counters = {
  "symbol_error_counter", "link_error_recovery_counter", "link_downed_counter", "port_rcv_errors",
  "port_rcv_remote_physical_errors", "port_rcv_switch_relay_errors", "port_xmit_discards",
  "port_xmit_constraint_errors", "port_rcv_constraint_errors", "local_link_integrity_errors",
  "excessive_buffer_overrun_errors", "qp1_dropped", "vl15_dropped",
}
local packed = ("I2"):rep(#error_counters)

rule "counter_errors" {
  on = "counters", severity = "warning",
  when = function(e)
    local counters, now, risen = e.port_counters, {}, {}
    for i, counter in ipairs(error_counters) do now[i] = counters[counter] end
    local earlier = remember("counters of " .. e.source, packed:pack(table.unpack(now)))
    if not earlier then return false end
    local before = {packed:unpack(earlier)}
    for i, counter in ipairs(error_counters) do
      if now[i] > before[i] then risen[#risen + 1] = counter .. " +" .. now[i] - before[i] end
    end
    return #risen > 0 and table.concat(risen, ", ")
  end,
  message = "{where}: error counters rose: {match}. For symbol and receive errors check the cable; for discards, \z
             congestion and routes.",
}

-- What `ibscope stats` would find -------------------------------------------------------------------------------------

rule "finding" {
  on = "finding", min_severity = "warning", fold = 30,
  message = "{where}: {summary}. {advice}",
}
