# JSON.generate would fail on bytes that are not UTF-8.
def encode(value)
  return "null" if value.nil?
  return "[#{value.map { |item| encode(item) }.join(",")}]" if value.is_a?(Array)

  text = value.to_s.b.gsub(/["\\]/) { |c| "\\#{c}" }
  "\"#{text.gsub(/[\x00-\x1f]/) { |c| format("\\u%04x", c.ord) }}\"".b
end

def read(input, base)
  reading = begin
    { outcome: "ok", **parse(input, base) }
  rescue StandardError, SystemStackError => e
    { outcome: e.is_a?(REFUSAL) ? "reject" : "crash", error: "#{e.class.name.gsub("::", ".")}: #{e.message}" }
  end
  "{#{reading.map { |name, value| "\"#{name}\":#{encode(value)}" }.join(",")}}"
end

# The protocol loop.
require "json"

$stdout.binmode.sync = true
puts JSON.generate({ protocol: 1, name: ARGV[0], version: ARGV[1], capabilities: %w[join nul], traits: TRAITS })
$stdin.each_line do |line|
  request = JSON.parse(line)
  readings = request["cases"].map { |one| read(one["input"], one["base"]) }
  puts "{\"seq\":#{request["seq"]},\"readings\":[#{readings.join(",")}]}"
end
