-- What properties see. `ask` reaches the world that is being checked.

local ask, seal, params = ...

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

local library = {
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
