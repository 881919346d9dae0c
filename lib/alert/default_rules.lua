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
  if notice.issuer_lid == 0 then return ("trap %d (%s)"):format(trap, notice.trap_number_name) end
  return ("trap %d (%s) from lid %d"):format(trap, notice.trap_number_name, notice.issuer_lid)
end

local function advise(e)
  local trap = e.trap
  if not advice[trap] then return "Look it up in the manual of the device that sent it." end
  if trap == 128 and e.cable then return "The link last seen to change there is " .. e.cable .. "." end
  return trap >= 256 and advice[trap]:format(sender(e)) or advice[trap]
end

-- Every notice. Its repeats are folded.
rule "trap" {
  on = "notice", explained = "info",
  message = function(e) return e.where .. ": " .. what(e) .. ". " .. advise(e) end,
}

rule "trap_storm" {
  on = "notice", threshold = 10, gap = 5, resolve_after = 5, severity = "error", explained = "info",
  message = function(e) return e.where .. ": a storm of " .. what(e) .. ". Mend or disable what causes it." end,
  resolved = "the storm is over",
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

-- Causes: what the sweeps, the SM's log and the counters show to be wrong ---------------------------------------------

local with_advice = "{where}: {summary}. {advice}"

rule "switch_down" { on = "cause", kinds = "switch_down", message = with_advice }
rule "hosts_down" { on = "cause", kinds = "hosts_down", message = with_advice }
rule "link_down" { on = "cause", kinds = "link_down", message = with_advice }
rule "link_bounced" { on = "cause", kinds = "link_bounced", message = with_advice }
rule "link_flap" { on = "cause", kinds = "link_flap", threshold = 3, within = "12h", message = with_advice }
rule "link_degraded" { on = "cause", kinds = "link_degraded", message = with_advice }
rule "recabled" { on = "cause", kinds = "recabled", message = with_advice }
rule "counter_errors" { on = "cause", kinds = "counter_errors", message = with_advice }

-- Subnet managers -----------------------------------------------------------------------------------------------------

local function is_master(e) return e.kind == "answered" and e.state == "master" end

-- Notes the claim under `key`, and returns the SM whose place it takes. The last words of an old master may be recorded
-- just after the first of the new one, and do not count.
local function ousts(key, sm)
  local ousted, age = recall("former " .. key)
  if ousted == sm and age < 0.005 then return nil end
  local before = remember(key, sm)
  if not before or before == sm then return nil end
  remember("former " .. key, before)
  return before
end

rule "sm_change" {
  on = "sm", severity = "warning",
  when = function(e)
    local sm = e.guid or e.lid
    return is_master(e) and (sm and ousts("master", sm) or e.took_over)
  end,
  message = function(e)
    return ("%s: now the master SM, in place of %s. Unless this was planned, read the logs of both."):format(
      e.where, e.match == true and "another" or name(e.match))
  end,
}

-- One SM, then another, then the first again say that they are master, and neither was seen to give way. A capture
-- that misses packets may have missed just that, so there the second must come again too.
rule "two_masters" {
  on = "sm", source = "subnet", resolve_after = 60, severity = "critical",
  when = function(e)
    if not e.guid then return false end
    local _, own_age = remember("claim of " .. e.guid, is_master(e) or nil)
    if not is_master(e) then return false end
    local rival = ousts("last claimant", e.guid)
    if not rival then return false end
    local again = own_age and own_age <= 60 and recall("claim of " .. rival)
    local rival_came_again = remember("came again", again and e.guid or nil) == rival
    if not again or (e.lossy and not rival_came_again) then return false end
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

-- The watcher's own trouble, which says nothing of the SM.
rule "subscription" {
  on = "sm", kinds = {"hindered", "unhindered"}, source = "subscription", where = "the subscription",
  when = function(e) return e.kind == "hindered" end,
  resolve_when = function() return true end,
  message = "{summary}.",
  resolved = "this no longer hinders it",
}

-- What `ibscope stats` would find -------------------------------------------------------------------------------------

rule "finding" {
  on = "finding", min_severity = "warning", fold = 30, explained = "info",
  message = "{where}: {summary}. {advice}",
}
