-- Both libraries take the brackets off a host. Only an IPv6 address gets them back.
function bracketed(host)
  local address = host and host:match("^[^%%]*")
  if not address or address:find("[^%x:.]") then return host end
  local _, colons = address:gsub(":", "")
  return (address:find("::") or colons >= 6) and "[" .. host .. "]" or host
end
