# Net::HTTP.get_response, whose sockets are replaced. It leaves redirects to its caller.
require "net/http"

REFUSAL = StandardError
TRAITS = [].freeze

begin
  TCPSocket.open("127.0.0.1", ENV.fetch("URLRIFT_CANARY_PORT")).close
rescue SystemCallError
  nil
end
ENV.delete_if { |name, _| name.downcase.end_with?("_proxy") }

# Stands in for one connection, and ends the visit when it is read.
class Line
  class << self
    attr_accessor :last
  end

  attr_reader :host, :port, :sent

  # A numeric lookup asks nobody. It takes no host for loopback, and cuts the port to 16 bits.
  def initialize(host, port)
    is_local = [nil, "", "*"].include?(host)
    found = Addrinfo.getaddrinfo(is_local ? host : "127.0.0.1", port, :INET, :STREAM, nil, Socket::AI_NUMERICHOST)[0]
    @host, @port, @sent = is_local ? found.ip_address : host, found.ip_port, "".b
    Line.last = self
  end

  def write_nonblock(data, **)
    @sent << data.b
    data.bytesize
  end

  def read_nonblock(*, **) = raise("the request has been heard")
  def setsockopt(*) = nil
  def closed? = false
  def close = nil
end

TCPSocket.define_singleton_method(:open) { |host, port, *, **| Line.new(host, port) }
Socket.define_singleton_method(:tcp) { |host, port, *, **| Line.new(host, port) }
Net::HTTP.define_method(:use_ssl=) { |_| nil } # the request is the same without the handshake

def parse(input)
  Line.last = nil
  uri = URI(input)
  raise ArgumentError, "only HTTP and HTTPS are allowed" unless [nil, "http", "https"].include?(uri.scheme)

  begin
    Net::HTTP.get_response(uri)
  rescue StandardError
    raise unless Line.last # else it has dialled, whatever it does next
  end
  line = Line.last
  { scheme: uri.scheme || "http", host: line.host, port: line.port, path: line.sent.partition("\r\n")[0] }
end
