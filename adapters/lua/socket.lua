-- LuaSocket's socket.url, which refuses only the empty string. It keeps ";x" apart from the path.
local url = require("socket.url")

ABILITIES = '"capabilities":["join","build","nul"]'

local function components(parts)
  parts.href = url.build(parts)
  parts.host = bracketed(parts.host)
  return parts
end

function parse(input)
  local parts, refusal = url.parse(input)
  return parts and components(parts), refusal
end

function join(base, input)
  return { href = url.absolute(base, input) }
end

local function is_valid(component, value)
  local address = value:match("^%[([%x:.]+)%]$")
  if component == "host" and address then return bracketed(address) == value end
  local syntax = { scheme = "^%a[%w+.-]*$", host = "^[%w_.-]+$", port = "^%d+$", path = "^/" }
  return value:find(syntax[component] or "")
end

-- The table is a record of URL text, so a plain value is escaped, and any other must be valid.
function build(input, component, value)
  local parts, refusal = url.parse(input)
  if not parts then return nil, refusal end
  if not parts.host or component == "segment" or not is_valid(component, value) then return end
  if component == "user" or component == "password" then
    parts[component] = url.escape(value)
    parts.user = parts.user or ""
    parts.userinfo = parts.user .. (parts.password and ":" .. parts.password or "")
  elseif component == "path" then
    parts.path, parts.params = value:gsub("[^/.]+", url.escape), nil
  elseif component == "query" or component == "fragment" then
    parts[component] = (component == "query" and "k=" or "") .. url.escape(value)
  else
    parts[component] = value:match("^%[(.*)%]$") or value
  end
  return components(parts)
end
