// What the JavaScript clients share: a line that leads nowhere, and one visit to a URL.
const { Duplex } = require("stream");

raiseBarrier();
const triedCanary = new Promise((done) => {
  const socket = require("net").connect(Number(process.env.URLRIFT_CANARY_PORT), "127.0.0.1");
  socket.on("error", done).on("connect", done);
});

let lines = [];
let locations = [];

function dial(scheme, host, port) {
  const location = locations.pop();
  const head = location === undefined ? "200 OK" : `302 Found\r\nLocation: ${location}`;
  const seen = { scheme, host, port: String(port) };
  lines.push(seen);
  const line = new Duplex({
    read() {},
    write(chunk, _, done) {
      if (!seen.path) {
        seen.path = chunk.toString().split("\r\n")[0];
        const response = `HTTP/1.1 ${head}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n`;
        setImmediate(() => line.push(response));
      }
      done();
    },
  });
  for (const name of ["setTimeout", "setKeepAlive", "setNoDelay", "ref", "unref"]) line[name] = () => line;
  return line;
}

// An agent of `http` or `https` that dials through the hook.
function hookedAgent(scheme) {
  const agent = new (require(scheme).Agent)();
  agent.createConnection = ({ host, port }) => dial(scheme, host, port);
  return agent;
}

function clientAdapter(get, { follows }) {
  async function visit(input, base) {
    await triedCanary;
    [lines, locations] = [[], base == null ? [] : [input]];
    const earlier = locations.length;
    let error = `Refusal: it ${earlier ? "does not follow the redirect" : "dials nothing"}`;
    try {
      await get(base ?? input);
    } catch (thrown) {
      const { name, message } = thrown.cause ?? thrown;
      error = `${name}: ${message}`;
    }
    return lines.length > earlier ? { outcome: "ok", ...lines.at(-1) } : { outcome: "reject", error };
  }
  return { visit, join: follows };
}
