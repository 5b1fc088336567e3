-- The grammar of RFC 3986 in lpeg_patterns, as lua-http uses it. It writes no URL.
package.path = package.path .. ";/usr/share/lua/5.2/?.lua" -- Debian installs it only for older Luas
local grammar = require("lpeg_patterns.uri").uri_reference * require("lpeg").P(-1)

ABILITIES = '"capabilities":["nul"]'

function parse(input)
  local parts = grammar:match(input)
  if not parts then return nil, "no match" end
  parts.host = bracketed(parts.host)
  parts.port = parts.port and (math.type(parts.port) == "integer" and "%d" or "%.0f"):format(parts.port)
  return parts
end
