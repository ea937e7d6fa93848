-- What properties see. `ask` reaches the world that is being checked.

local ask, seal, params, find_server, database = ...

local function column(kind, field)
  local list = {}
  for position, fact in ipairs(ask("facts", kind)) do list[position] = fact[field] end
  return list
end

local function call(...)
  local reply = ask("call", ...)
  if type(reply) == "table" and reply.err then error(reply.err, 2) end
  return reply
end

-- Its methods are commands, with the replies that a program would get.
local function connect(...)
  local server, problem = find_server(...)
  if not server then error(problem, 2) end
  return setmetatable({}, { __index = function(_, name)
    return function(self, ...)
      if type(self) ~= "table" then error(("write connect(...):%s(...) with a colon, not a dot"):format(name), 2) end
      return ask("send", server, name, ...)
    end
  end })
end

local function get_row(self, key)
  if not database then error("this lesson has no database; add a [database] table to it", 2) end
  if type(self) ~= "table" then error("write db:get(...) with a colon, not a dot", 2) end
  return ask("send", database, "GET", key)
end

local library = {
  connect = connect,
  db = seal { get = get_row },
  queries = function(...) return ask("queries", ...) end,
  redis = seal { call = call, pcall = function(...) return ask("call", ...) end },
  params = seal(params),
  KEYS = seal {},
  ARGV = seal {},
  print = function() end,
  now = function() return ask("now") end,
  crashes = function() return ask("crashes") end,
  values = function(kind) return column(kind, 2) end,
  times = function(kind) return column(kind, 3) end,

  count = function(kind, value)
    if value == nil then return ask("count", kind) end
    return ask("count", kind, type(value) == "boolean" and tostring(value) or value)
  end,

  facts = function(kind)
    local list = ask("facts", kind)
    for position, fact in ipairs(list) do list[position] = { client = fact[1], value = fact[2], time = fact[3] } end
    return list
  end,

  per_client = function(kind)
    local totals, list = {}, {}
    for _, client in ipairs(column(kind, 1)) do totals[client] = (totals[client] or 0) + 1 end
    for _, total in pairs(totals) do list[#list + 1] = total end
    table.sort(list, function(a, b) return a > b end)
    return list
  end,
}
for name, value in pairs(_G) do library[name] = value end
library._G = seal(library)

-- The metatable of the fresh globals that each check gets.
return { __index = library }
