-- What client programs see. An act suspends the program's coroutine with a request; Rust carries
-- it out and resumes the coroutine with the result.

local adopt, seal, scripts, params = ...
local create, resume, yield, status = coroutine.create, coroutine.resume, coroutine.yield, coroutine.status

-- Marks a yield as an act, which must pass through pcall and the program's own coroutines.
local ACT = {}
-- What Rust and the running program tell each other during one step.
local step = {}

local function relay(thread, protected, ok, ...)
  if ok and status(thread) == "suspended" then
    if rawequal((...), ACT) then
      step.threads[#step.threads + 1] = thread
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
    return unwrap(yield(ACT, "send", connection, words))
  end
  return methods[name]
end

local function connect()
  step.connections = step.connections + 1
  return setmetatable({ step.connections }, Connection)
end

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
  now = now,
  Redis = redis_lua,
  pcall = protect,
  getfenv = function() return adopt() end,
  print = function(...) write("\t", "\n", ...) end,
  sleep = function(seconds) yield(ACT, "sleep", 0, seconds_for("sleep", seconds)) end,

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

local function finish(thread, ok, mark, ...)
  step.threads[#step.threads + 1] = thread
  if not ok then
    local _, text = pcall(tostring, type(mark) == "table" and rawget(mark, "err") or mark)
    return thread, "failed", 0, type(text) == "string" and text or "error"
  elseif status(thread) == "dead" then
    return thread, "done"
  elseif not rawequal(mark, ACT) then
    return thread, "failed", 0, "attempt to yield from outside a coroutine"
  end
  return thread, ...
end

return {
  step = step,

  -- A program gets only the globals that it names, so one that never names `name` or `index`
  -- is the same in every client.
  start = function(source, names, name, index)
    local globals = {}
    local own = { _G = globals, client = setmetatable({ 0 }, Connection), name = name, index = index }
    for _, global in ipairs(names or every_name) do globals[global] = own[global] or copy(library[global]) end
    local thread = create(main)
    return finish(thread, resume(thread, globals, source))
  end,

  resume = function(thread, ...) return finish(thread, resume(thread, ...)) end,
}
