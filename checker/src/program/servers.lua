-- Gives the function that finds the server which the arguments of `connect` mean. That counts from 0,
-- and gives nil and the reason if there is no such server.

local names = ...

return function(name, port)
  -- Without named servers there is one, at every address.
  if name == nil or #names == 0 then return 0 end
  for position, known in ipairs(names) do
    if name == known then return position - 1 end
  end
  local is_address = port ~= nil or type(name) == "table" or name == "localhost"
    or (type(name) == "string" and name:find("[.:/]"))
  if is_address and #names == 1 then return 0 end
  local known = '"' .. table.concat(names, '", "') .. '"'
  if is_address or type(name) ~= "string" then return nil, "connect needs the name of a server: " .. known end
  return nil, ('there is no server "%s"; there is %s'):format(name, known)
end
