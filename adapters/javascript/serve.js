const after = (mark, text) => (text && text[0] === mark ? text.slice(1) : text || null);
const lessColon = (protocol) => (protocol ? protocol.replace(/:$/, "") : null);
const IPV6 = /^[0-9a-f:.]{0,45}(::|(:[0-9a-f]{1,4}){6})[0-9a-f:.]{0,45}(%.*)?$/is;
const bracketed = (host) => (host && host.includes(":") && IPV6.test(host) ? `[${host}]` : host);

function fromWhatwg(url) {
  const { username, password, search } = url;
  return {
    scheme: lessColon(url.protocol),
    userinfo: password ? `${username}:${password}` : username || null,
    host: url.hostname || null,
    port: url.port || null,
    path: url.pathname,
    query: after("?", search),
    fragment: after("#", url.hash),
    params: search ? [...url.searchParams] : [],
    href: url.href,
  };
}

// An adapter throws this for a library that reports a refusal without throwing.
class Refusal extends Error {}

function attempt(call) {
  try {
    const parts = call();
    if (!parts) return { outcome: "abstain", error: "its API has no such components here" };
    parts.outcome = "ok";
    return parts;
  } catch (error) {
    const refused = error instanceof Refusal || adapter.refuses?.(error);
    const type = error instanceof Refusal ? "Refusal" : error?.name;
    return { outcome: refused ? "reject" : "crash", error: `${type}: ${error?.message}` };
  }
}

// A setter gives the components that its object holds, with the URL that it writes as `href`.
// A resolver may give just a string. Either is read again, and kept as `built`.
function read(input, base, build) {
  if (!build && base == null) return attempt(() => adapter.parse(input));
  let isRead = false;
  const built = attempt(() => {
    if (build) return adapter.build(input, build.component, build.value);
    const joined = adapter.join(base, input);
    isRead = typeof joined !== "string";
    return isRead ? joined : { href: joined };
  });
  return isRead || built.outcome !== "ok" ? built : { ...read(built.href), built };
}

// The protocol loop.
Error.stackTraceLimit = 0; // a trace costs more than the parse that it refuses

function hello(name, version) {
  const capabilities = ["nul", "surrogates", ...["join", "build"].filter((one) => adapter[one])];
  const { traits, shape } = adapter;
  return JSON.stringify({ protocol: 1, name, version, capabilities, traits, shape });
}

function answer(line) {
  const { seq, cases } = JSON.parse(line);
  return JSON.stringify({ seq, readings: cases.map((one) => read(one.input, one.base, one.build)) });
}

// An HTTP client gives each reading as a promise, and takes one case at a time.
async function answerInTurn(line) {
  const { seq, cases } = JSON.parse(line);
  const readings = [];
  for (const { input, base } of cases) readings.push(await adapter.visit(input, base));
  return JSON.stringify({ seq, readings });
}

// A browser has no pipes: its driver calls `hello` and `answer`.
if (typeof process !== "undefined") {
  const send = (line) => process.stdout.write(line + "\n");
  // Deno has no `require` here. An adapter that imports an ES module is `ready` once it has that.
  Promise.all([import("node:readline"), adapter.ready]).then(([readline]) => {
    send(hello(...process.argv.slice(2)));
    const requests = readline.createInterface({ input: process.stdin });
    requests.on("line", (line) => (adapter.visit ? answerInTurn(line).then(send) : send(answer(line))));
  });
}
