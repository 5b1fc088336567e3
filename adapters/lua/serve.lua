local NAMES = { "scheme", "userinfo", "host", "port", "path", "query", "fragment", "href" }
local SPELLINGS = { ['"'] = '\\"', ["\\"] = "\\\\" }
for byte = 0, 31 do SPELLINGS[string.char(byte)] = ("\\u%04x"):format(byte) end

local function field(name, text)
  return ',"' .. name .. '":' .. (text and '"' .. text:gsub('[\0-\31"\\]', SPELLINGS) .. '"' or "null")
end

-- The JSON fields of a reading, and its href. An adapter gives components, or nil and why it
-- refuses, or nothing to abstain.
local function attempt(...)
  local has_returned, parts, refusal = pcall(...)
  if not has_returned then return '"outcome":"crash"' .. field("error", "error: " .. tostring(parts)) end
  if refusal then return '"outcome":"reject"' .. field("error", "nil: " .. refusal) end
  if not parts then return '"outcome":"abstain"' .. field("error", "its API has no such operation") end
  local fields = {}
  for n, name in ipairs(NAMES) do fields[n] = field(name, parts[name]) end
  return '"outcome":"ok"' .. table.concat(fields), parts.href
end

local function read(case)
  local own, href
  if case.component then
    own, href = attempt(build, case.input, case.component, case.value)
  elseif case.base then
    own, href = attempt(join, case.base, case.input)
  else
    own = attempt(parse, case.input)
  end
  return "{" .. (href and attempt(parse, href) .. ',"built":{' .. own .. "}" or own) .. "}"
end

-- The protocol loop.
local ESCAPES = { b = 8, t = 9, n = 10, f = 12, r = 13 }

local function unescaped(text)
  if not text:find("\\", 1, true) then return text end
  text = text:gsub("\\u([dD][89abAB]%x%x)\\u(%x%x%x%x)", function(high, low)
    return utf8.char(0x10000 + (tonumber(high, 16) & 0x3FF) * 0x400 + (tonumber(low, 16) & 0x3FF))
  end)
  return (text:gsub("\\u(%x%x%x%x)", function(hex) return utf8.char(tonumber(hex, 16)) end))
end

local function cases(request)
  -- With every escape spelled as \uXXXX, a quote can only start or end a string.
  request = request:gsub("\\([^u])", function(letter) return ("\\u%04x"):format(ESCAPES[letter] or letter:byte()) end)
  local found = {}
  for key, text in request:gmatch('"(%l+)": ?"([^"]*)"') do
    if key == "input" then found[#found + 1] = {} end
    found[#found][key] = unescaped(text)
  end
  return found
end

io.stdout:setvbuf("full")
io.write('{"protocol":1,', ABILITIES, field("name", arg[1]), field("version", arg[2]), "}\n"):flush()
for request in io.lines() do
  local readings = {}
  for n, case in ipairs(cases(request)) do readings[n] = read(case) end
  io.write(request:match("^[^,]*"), ',"readings":[', table.concat(readings, ","), "]}\n"):flush()
end
