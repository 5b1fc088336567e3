// Learns what the user's function is by calling it. The rules are those of parsers/probing.py.
const SPARED = { userinfo: /(?<=\/\/)[^/]*@/, port: /:\d+(?=\/)/, fragment: /#.*/ };
const JUNK = ["no-url", "://", "http://["];
const SHAPE_OF_KIND = { components: "parser", url: "rewriter", true: "validator" };
const PROBE_MILLISECONDS = 3000;

async function observed(call, url) {
  let timer;
  const late = new Promise((_, reject) => {
    timer = setTimeout(reject, PROBE_MILLISECONDS, { code: "ERR_SCRIPT_EXECUTION_TIMEOUT" });
  });
  try {
    // Only `vm` can stop a loop, and no deadline guards loading.
    const options = { timeout: PROBE_MILLISECONDS };
    const started = require("vm").runInNewContext("call(url)", { call, url }, options);
    const result = await Promise.race([started, late]);
    const kind = kindOfResult(result, url);
    if (kind !== "components") return { kind };
    return { kind, present: Object.keys(componentsOf(result)), canonical: isCanonical(result) };
  } catch (error) {
    if (error?.code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return { kind: "hang" };
    return { kind: isFault(error) ? "crash" : "raises" };
  } finally {
    clearTimeout(timer);
  }
}

function ordinaryUrls() {
  const example = process.env.URLRIFT_EXAMPLE || "http://u:p@a.example:81/x?k=v#f";
  const trials = [[example, []]];
  for (const [name, pattern] of Object.entries(SPARED)) {
    const [url, spared] = trials[0];
    trials.unshift([url.replace(pattern, ""), [...spared, name]]);
  }
  const others = [process.env.URLRIFT_HOME_URL, "https://www.example.com/"].filter(Boolean);
  return [...trials.reverse(), ...others.map((url) => [url, COMPONENTS])];
}

// Only for a function that returns nothing else, and throws to refuse.
function undefinedAccepts(call, ordinary, junk) {
  const kinds = [...ordinary, ...junk];
  if (!kinds.every((kind) => ["none", "raises", "crash"].includes(kind))) return false;
  if (!/\breturn\b[^;}\n]|=>\s*[^\s{]/.test(call.source)) {
    return /\bthrow\b/.test(call.source) || kinds.includes("raises");
  }
  // It hands on another function's result, so the plainest junk must show how it refuses.
  return !/\breturn true\b/.test(call.source) && [...junk][0] === "raises";
}

// `given` is the user's own word for the shape, if any.
async function probe(call, given) {
  const [ordinary, junk] = [new Set(), new Set()];
  let last;
  for (const [url, spared] of ordinaryUrls()) {
    last = { ...(await observed(call, url)), spared };
    ordinary.add(last.kind);
    if (last.kind in SHAPE_OF_KIND || last.kind === "hang") break;
  }
  if ((given || SHAPE_OF_KIND[last.kind] || "validator") === "validator") {
    for (const url of JUNK) {
      if (!ordinary.has("hang") && !junk.has("hang")) junk.add((await observed(call, url)).kind);
    }
  }
  const noneAccepts = undefinedAccepts(call, ordinary, junk);
  const isSilent = noneAccepts && ordinary.has("none");
  const accepted = last.kind in SHAPE_OF_KIND ? last.kind : isSilent ? "none" : "";
  const told = SHAPE_OF_KIND[accepted] ?? (isSilent || ordinary.has("false") ? "validator" : null);
  const shape = given || told || "unknown";
  const verdicts = [...junk, ...(given || accepted ? [] : ordinary)];
  const isAlwaysTrue = shape === "validator" && [...junk].join() === "other";
  const unclear = isAlwaysTrue ? "other" : ["tuple", "message"].find((kind) => verdicts.includes(kind));
  const known = [...(last.present ?? COMPONENTS), ...last.spared];
  const lacking = COMPONENTS.filter((name) => !known.includes(name));
  return {
    shape,
    accepted,
    noneAccepts,
    lacking: lacking.length < COMPONENTS.length ? lacking.map((name) => `no-${name}`) : [],
    canonical: last.canonical ?? true,
    unclear: shape === "validator" || shape === "unknown" ? unclear : undefined,
  };
}
