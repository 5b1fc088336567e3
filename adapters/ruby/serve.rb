# An adapter defines REFUSAL, TRAITS and `parse`, and perhaps `join` and `build`. Nil abstains.
SPECIAL = /["\\\x00-\x1f]/

# JSON.generate would fail on bytes that are not UTF-8.
def encode(value)
  return "null" if value.nil?
  return "{#{value.map { |name, item| "\"#{name}\":#{encode(item)}" }.join(",")}}" if value.is_a?(Hash)
  return "[#{value.map { |item| encode(item) }.join(",")}]" if value.is_a?(Array)

  text = value.to_s.b
  text = text.gsub(SPECIAL) { |c| c < " " ? format("\\u%04x", c.ord) : "\\#{c}" } if text.match?(SPECIAL)
  "\"#{text}\""
end

def attempt
  parts = yield
  parts ? { outcome: "ok", **parts } : { outcome: "abstain", error: "its API has no such operation" }
rescue StandardError, SystemStackError => e
  { outcome: e.is_a?(REFUSAL) ? "reject" : "crash", error: "#{e.class.name.gsub("::", ".")}: #{e.message}" }
end

# `setting` is empty, or a component and the value to give it.
def read(input, base, *setting)
  return encode(attempt { base ? join(base, input) : parse(input) }) if setting.empty?

  built = attempt { build(input, *setting) }
  encode(built[:outcome] == "ok" ? { **attempt { parse(built[:href]) }, built: built } : built)
end

# The protocol loop.
require "json"

$stdout.binmode.sync = true
capabilities = ["nul", *%w[join build].select { |name| respond_to?(name, true) }]
puts JSON.generate({ protocol: 1, name: ARGV[0], version: ARGV[1], capabilities: capabilities, traits: TRAITS })
$stdin.each_line do |line|
  request = JSON.parse(line)
  readings = request["cases"].map { |one| read(one["input"], one["base"], *one["build"]&.values_at("component", "value")) }
  puts "{\"seq\":#{request["seq"]},\"readings\":[#{readings.join(",")}]}"
end
