// Node's own fetch, with a dispatcher of the undici that Node carries.
new Headers(); // loads it, and with it the default dispatcher
const Agent = globalThis[Symbol.for("undici.globalDispatcher.1")].constructor;

function connect({ protocol, hostname, port }, done) {
  const line = dial(lessColon(protocol), hostname, port || (protocol === "https:" ? 443 : 80));
  process.nextTick(done, null, line);
}

async function get(url) {
  const dispatcher = new Agent({ connect }); // one would keep a pool for every origin
  try {
    await fetch(url, { dispatcher });
  } finally {
    await dispatcher.destroy();
  }
}

const adapter = clientAdapter(get, { follows: true });
