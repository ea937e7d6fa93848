-- What client programs see. An act suspends a thread's coroutine with a request; Rust carries
-- it out and resumes the coroutine with the result.

local adopt, seal, scripts, params, spell_token, find_server, has_database, most_threads = ...
local create, resume, yield, status = coroutine.create, coroutine.resume, coroutine.yield, coroutine.status

-- Marks a yield as an act, which must pass through pcall and the program's own coroutines.
local ACT = {}
-- What Rust and the running program tell each other during one step.
local step = {}

local function relay(thread, protected, ok, ...)
  if ok and status(thread) == "suspended" then
    if rawequal((...), ACT) then
      step.frames[#step.frames + 1] = thread
    elseif not protected then
      return ok, ...
    end
    return relay(thread, protected, resume(thread, yield(...)))
  end
  return ok, ...
end

local function unwrap(ok, ...)
  if not ok then error((...), 0) end
  return ...
end

-- Lua 5.1 cannot yield across its own pcall.
local function protect(...)
  local thread = create(function(f, ...) return f(...) end)
  return relay(thread, true, resume(thread, ...))
end

local function resume_relaying(thread, ...)
  return relay(thread, false, resume(thread, ...))
end

local function add_word(words, value)
  if type(value) ~= "string" and type(value) ~= "number" then
    error(("argument %d of %s is %s; commands take strings and numbers"):format(
      #words, words[1], value == nil and "nil" or "a " .. type(value)), 3)
  end
  words[#words + 1] = value
end

local function seconds_for(act, seconds)
  seconds = tonumber(seconds)
  if not (seconds and seconds >= 0) then error(act .. " needs a number of seconds, not negative", 3) end
  return seconds
end

local Connection = { __metatable = "connection" }

local function number_of(connection, method)
  if getmetatable(connection) ~= "connection" then
    error(("write client:%s(...) with a colon, not a dot"):format(method), 3)
  end
  return tonumber(rawget(connection, 1)) or 0
end

local methods = {
  receive = function(self, timeout)
    local message = unwrap(yield(ACT, "receive", number_of(self, "receive"), seconds_for("receive", timeout or 0)))
    if type(message) == "table" then
      message.kind, message.channel, message.payload = message[1], message[#message - 1], message[#message]
      if message.kind == "pmessage" then message.pattern = message[2] end
    end
    return message
  end,
}

function Connection.__index(_, name)
  if type(name) ~= "string" then return nil end
  methods[name] = methods[name] or function(self, ...)
    local connection, words, arguments = number_of(self, name), { name:upper() }, { ... }
    for position = 1, select("#", ...) do
      local argument = arguments[position]
      if type(argument) == "table" and (argument[1] ~= nil or next(argument) == nil) then
        for _, item in ipairs(argument) do add_word(words, item) end
      else
        add_word(words, argument)
      end
    end
    return unwrap(yield(ACT, "send", connection, words, rawget(self, 2)))
  end
  return methods[name]
end

local function connect(...)
  local server, problem = find_server(...)
  if not server then error(problem, 2) end
  local open, number = step.program.connections, step.connections + 1
  while open[number] do number = number + 1 end
  step.connections = number
  open[number] = setmetatable({ number, server }, Connection)
  return open[number]
end

local function query(method, self, count, ...)
  if not has_database then error("this lesson has no database; add a [database] table to it", 3) end
  if type(self) ~= "table" then error(("write db:%s(...) with a colon, not a dot"):format(method), 3) end
  local words = { method, ... }
  for position = 2, count + 1 do
    local value = words[position]
    if type(value) ~= "string" and type(value) ~= "number" then
      error(("db:%s takes strings and numbers, not %s"):format(method, value == nil and "nil" or "a " .. type(value)), 3)
    end
  end
  return unwrap(yield(ACT, "query", 0, words))
end

-- The brackets prevent tail calls, which would hide the caller's line from an error.
local db = {
  get = function(self, key) return (query("get", self, 1, key)) end,
  set = function(self, key, value) return (query("set", self, 2, key, value)) end,
  delete = function(self, key) return (query("delete", self, 1, key)) end,
  set_if = function(self, key, expected, value)
    return (query("set_if", self, expected == nil and 2 or 3, key, value, expected))
  end,
}

local function now()
  step.read_clock = true
  return step.now
end

local function write(separator, ending, ...)
  local parts = { ... }
  for position = 1, select("#", ...) do parts[position] = tostring(parts[position]) end
  step.printed[#step.printed + 1] = table.concat(parts, separator) .. ending
end

local redis_lua = seal { connect = connect }

local library = {
  scripts = scripts,
  params = params,
  connect = connect,
  db = db,
  now = now,
  Redis = redis_lua,
  pcall = protect,
  getfenv = function() return adopt() end,
  print = function(...) write("\t", "\n", ...) end,
  sleep = function(seconds) yield(ACT, "sleep", 0, seconds_for("sleep", seconds)) end,

  token = function()
    step.tokens = step.tokens + 1
    return spell_token(step.tokens)
  end,

  choose = function(...)
    if select("#", ...) == 0 then error("choose needs something to choose from, as in choose(1, 2)", 2) end
    return (select(unwrap(yield(ACT, "choose", select("#", ...), { ... })), ...))
  end,

  -- The new thread starts once this one has reached its next act.
  spawn = function(f)
    if type(f) ~= "function" then error("spawn needs a function, as in spawn(function() ... end)", 2) end
    local threads, slot = step.program.threads, 2
    while threads[slot] do slot = slot + 1 end
    if slot > most_threads then yield(ACT, "crowded") end
    threads[slot] = create(function() f() end)
    step.spawned[#step.spawned + 1] = slot
  end,

  record = function(kind, value)
    if type(kind) ~= "string" then error('record needs a kind of fact, as in record("sale")', 2) end
    if type(value) == "boolean" then value = tostring(value) end
    if value ~= nil and type(value) ~= "string" and type(value) ~= "number" then
      error("the value of a fact must be a string or a number", 2)
    end
    yield(ACT, "record", 0, { kind, value })
  end,

  require = function(name)
    if name == "redis" then return redis_lua end
    return name ~= "_G" and type(_G[name]) == "table" and _G[name] or error(("module '%s' not found"):format(tostring(name)), 2)
  end,

  xpcall = function(f, handler)
    return (function(ok, ...)
      if ok then return ok, ... end
      return false, (select(2, protect(handler, ...)))
    end)(protect(f))
  end,

  coroutine = {
    create = create, running = coroutine.running, status = status, yield = yield, resume = resume_relaying,
    wrap = function(f)
      local thread = create(f)
      return function(...) return unwrap(resume_relaying(thread, ...)) end
    end,
  },

  io = {
    write = function(...) write("", "", ...) end,
    flush = function() end,
    read = function(format)
      local line = unwrap(yield(ACT, "read", 0))
      if line and tostring(format or ""):find("^%*?n") then return tonumber(line) end
      return line
    end,
  },

  os = {
    time = function() return math.floor(now() / 1000) end,
    clock = function() return now() / 1000 - 1700000000 end,
  },
}
for name, value in pairs(_G) do library[name] = library[name] or value end

local every_name = { "client", "name", "index" }
for name in pairs(library) do every_name[#every_name + 1] = name end
table.sort(every_name)

local function copy(value)
  if type(value) ~= "table" then return value end
  local twin = {}
  for key, item in pairs(value) do twin[key] = item end
  return twin
end

local function main(globals, source)
  adopt(globals)
  return loadstring(source, "=program")()
end

local function act_of(thread, ok, mark, ...)
  step.frames[#step.frames + 1] = thread
  if not ok then
    local _, text = pcall(tostring, type(mark) == "table" and rawget(mark, "err") or mark)
    return "failed", 0, type(text) == "string" and text or "error"
  elseif status(thread) == "dead" then
    return "done"
  elseif not rawequal(mark, ACT) then
    return "failed", 0, "attempt to yield from outside a coroutine"
  end
  return ...
end

-- Runs one thread up to its next act, and says whether the program goes on.
local function run_thread(program, slot, ...)
  local thread = program.threads[slot]
  step.frames = {}
  program.frames[slot] = step.frames
  local kind, number, argument, server = act_of(thread, resume(thread, ...))
  step.acts[#step.acts + 1] = { slot, kind, number, argument, server }
  if kind == "done" and slot > 1 then
    program.threads[slot] = false
    return true
  end
  return kind ~= "done" and kind ~= "failed" and kind ~= "crowded"
end

local function run(program, slot, ...)
  step.program, step.acts, step.spawned = program, {}, {}
  local goes_on, started = run_thread(program, slot, ...), 0
  while goes_on and started < #step.spawned do
    started = started + 1
    goes_on = run_thread(program, step.spawned[started])
  end
  return program
end

return {
  step = step,

  -- A program gets only the globals that it names, so one that never names `name` or `index`
  -- is the same in every client.
  start = function(source, names, hidden, name, index)
    local globals = {}
    local own = { _G = globals, client = setmetatable({ 0 }, Connection), name = name, index = index }
    for _, global in ipairs(names or every_name) do globals[global] = own[global] or copy(library[global]) end
    for _, global in ipairs(hidden) do globals[global] = nil end
    -- Only `threads` is the program's state. `frames` has each thread's coroutines, innermost first.
    return run({ threads = { create(main) }, frames = {}, connections = {} }, 1, globals, source)
  end,

  resume = run,
}
