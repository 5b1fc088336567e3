// Serves the user's function or adapter. It follows javascript/serve.js, less that file's loop.
// Arguments: a file or npm:MODULE, a function, and a package to pin with the folder that holds it.
// A folder with no package holds the transpiler.
const FUNCTION_TRAITS = ["empty-is-absent", "fills-port"]; // a function cannot declare these
const FIRST_SETTERS = ["segment", "query", "user", "fragment"];
const NEWER_SETTERS = { scheme: "https", password: "p", host: "b.example", port: "81", path: "/y" };
const NO_VERDICTS = { tuple: "an array", message: "an error message", other: "an object" };
const adapter = { refuses: (error) => !isFault(error), shape: "parser" };

const unlessRefused = (result) => {
  if (result === undefined || result === null || result === false) throw new Refusal("refused");
  // uri-js and its kin refuse by setting this field.
  if (typeof result.error === "string" && result.error) throw new Refusal(result.error);
  return result;
};

function asRewriter(result) {
  if (typeof unlessRefused(result) === "string") return { href: result };
  const href = isObject(result) && fieldsOf(result).href;
  if (!href) throw new WrongType(`a rewriter must return a string, not ${typeof result}`);
  return { href };
}

async function adaptFunction(call) {
  const found = await probe(call, process.env.URLRIFT_SHAPE?.replace("check", "validator"));
  if (found.unclear) {
    throw new WrongType(
      `it returns ${NO_VERDICTS[found.unclear]}, which would count as true; ` +
        "name a function that returns true or false, a URL, or its components",
    );
  }
  function asValidator(result, url) {
    if (result === undefined && found.noneAccepts) return {};
    if (!result) throw new Refusal("refused");
    found.noneAccepts = false;
    const kind = kindOfResult(result, url);
    if (kind === "tuple" || (kind === "message" && ["true", "none"].includes(found.accepted))) {
      throw new WrongType(`a verdict must be true or false, not ${NO_VERDICTS[kind]}`);
    }
    if (result.constructor === Object && Object.values(result).includes(false)) {
      throw new WrongType("a verdict must be true or false, not a record that holds false");
    }
    return { href: typeof result === "string" ? result : isObject(result) ? fieldsOf(result).href : null };
  }
  const asParser = (result) => componentsOf(unlessRefused(result), found.accepted === "components");
  const byKind = { components: asParser, other: asParser, url: asRewriter, message: asRewriter };
  const asItLooks = (result, url) => (byKind[kindOfResult(result, url)] ?? asValidator)(result, url);
  const interpret = { parser: asParser, rewriter: asRewriter, validator: asValidator };
  adapter.shape = found.shape;
  adapter.traits = [...FUNCTION_TRAITS, ...found.lacking];
  adapter.parse = async (url) => (interpret[found.shape] ?? asItLooks)(await call(url), url);
}

async function adaptModule(namespace) {
  const declared = (name) => namespace[name] ?? namespace.default?.[name];
  for (const name of ["parse", "join", "build"]) {
    const call = callable(namespace, name);
    if (!call) continue;
    adapter[name] = async (...all) => {
      const result = await call(...all);
      if (result === undefined || result === null) return null;
      const isUrl = name !== "parse" && typeof result === "string";
      const parts = isUrl ? { href: result } : componentsOf(unlessRefused(result), true);
      if (name === "build" && parts.href == null) throw new WrongType("build gave no URL");
      return parts;
    };
  }
  const found = await probe(callable(namespace, "parse"), "parser");
  const implied = found.canonical ? [] : FUNCTION_TRAITS;
  adapter.traits = [...(declared("TRAITS") ?? []), ...implied, ...found.lacking];
  adapter.setters = declared("SETTERS");
  return String(declared("VERSION") ?? "");
}

async function loadSubject(script, name, pinned, folder) {
  const release = pinned ? pin(pinned, require("fs").realpathSync(folder)) : "";
  const [namespace, installed] = await importScript(script, pinned, folder);
  const isAdapter = !name && !script.startsWith("npm:") && callable(namespace, "parse");
  if (isAdapter) {
    const version = await adaptModule(namespace);
    return release || version;
  }
  const call = callable(namespace, name || "default");
  if (!call) throw new WrongType(`it exports no function named ${name || "parse or default"}`);
  await adaptFunction(call);
  return release || installed;
}

// `attempt` is synchronous, so it is handed the outcome of a promise that has settled.
const settled = (promise) =>
  promise.then(
    (parts) => attempt(() => parts),
    (error) =>
      attempt(() => {
        throw isObject(error) && "message" in error ? error : new Refusal(String(error));
      }),
  );

// The rule is that of parsers/reader.py.
async function knownSetters() {
  const [works, breaks] = [[], []];
  Error.stackTraceLimit = 1;
  for (const [component, value] of Object.entries(NEWER_SETTERS)) {
    try {
      if (await adapter.build("http://u:q@a.example/x", component, value)) works.push(component);
    } catch (error) {
      if (isFault(error) && /\n.*node_modules/.test(error.stack)) breaks.push(component);
    }
  }
  Error.stackTraceLimit = 0;
  return works.length ? [...works, ...breaks] : [];
}

async function readOwn({ input, base, build }) {
  if (!build && base == null) return settled(adapter.parse(input));
  if (!build) {
    const joined = await settled(adapter.join(base, input));
    const isText = joined.outcome === "ok" && !COMPONENTS.some((name) => name in joined) && joined.href;
    return isText ? { ...(await readOwn({ input: joined.href })), built: joined } : joined;
  }
  const built = await settled(adapter.build(input, build.component, build.value));
  if (built.outcome === "ok") return { ...(await readOwn({ input: built.href })), built };
  adapter.setters ??= await knownSetters();
  const isKnown = [...FIRST_SETTERS, ...adapter.setters].includes(build.component);
  return isKnown ? built : { outcome: "abstain", error: "its API has no such operation" };
}

async function serveOwn() {
  // The protocol keeps the real pipe; what the subject prints goes to stderr.
  const write = process.stdout.write.bind(process.stdout);
  const send = (message) => write(`${JSON.stringify(message)}\n`);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  // A request that the subject started and forgot fails later, through no fault of the next case.
  process.on("unhandledRejection", () => {});
  process.on("uncaughtException", (error) => {
    if (!/refused by urlrift/.test(error?.message)) fail(error);
  });
  raiseBarrier();
  const version = await loadSubject(...process.argv.slice(2));
  Error.stackTraceLimit = 0; // a trace costs more than the parse that it refuses
  const capabilities = ["nul", "surrogates", ...["join", "build"].filter((one) => adapter[one])];
  const { traits, shape } = adapter;
  send({ protocol: 1, name: process.argv[2], version, capabilities, traits, shape });
  for await (const line of require("readline").createInterface({ input: process.stdin })) {
    const { seq, cases } = JSON.parse(line);
    const readings = [];
    for (const one of cases) readings.push(await readOwn(one));
    send({ seq, readings });
  }
  process.exit(0); // the subject may have left a timer running
}

function fail(error) {
  console.error(`${error?.name}: ${String(error?.message).split("\n")[0]}`);
  process.exit(1);
}

serveOwn().catch(fail);
