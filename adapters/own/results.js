// Reads what the user's code returns or throws. The rules are those of parsers/components.py.
const COMPONENTS = ["scheme", "userinfo", "host", "port", "path", "query", "fragment"];
// The usual names of each field, in order of preference. The legacy `path` holds the query too.
const ALIASES = {
  scheme: ["scheme", "protocol"],
  userinfo: ["userinfo", "auth"],
  user: ["username", "user"],
  password: ["password"],
  host: ["hostname", "host"],
  port: ["port"],
  path: ["pathname", "path"],
  query: ["search", "query"],
  fragment: ["fragment", "hash"],
  href: ["href", "url"],
};
const OTHER_NAMES = Object.entries(ALIASES).flatMap(([name, all]) =>
  all.filter((one) => one !== name || name === "user" || name === "password"),
);

// The user's code broke its contract. That is a crash.
class WrongType extends Error {
  name = "WrongType";
}

// What the engine itself throws at a mistake in a program, and no library means as a refusal.
const ENGINE_FAULTS = {
  TypeError: new RegExp(
    "^Cannot (read|set|destructure|convert|use 'in'|assign to|create property|mix)|" +
      "is not (a function|a constructor|iterable)|^Assignment to constant|^Reduce of empty",
  ),
  RangeError: /^Maximum call stack|^Invalid (array length|string length|count value)/,
  ReferenceError: /^/,
  WrongType: /^/,
};
const isFault = (error) => Boolean(ENGINE_FAULTS[error?.name]?.test?.(error.message));

const isObject = (value) => typeof value === "object" && value !== null;
const isCanonical = (result) => !OTHER_NAMES.some((name) => name in result);

function fieldsOf(result) {
  const found = {};
  for (const [name, aliases] of Object.entries(ALIASES)) {
    const alias = aliases.find((one) => one in result);
    if (!alias) continue;
    const value = typeof result[alias] === "function" ? result[alias]() : result[alias];
    if (name === "query" && isObject(value)) continue; // decoded already
    const text = value === null || value === undefined || value === false ? null : String(value);
    const isMarked = alias === "search" || alias === "hash" || "hash" in result;
    if (alias === "protocol") found.scheme = lessColon(text);
    else if (name === "query" && isMarked) found.query = after("?", text);
    else if (alias === "hash") found.fragment = after("#", text);
    else found[name] = text;
  }
  return found;
}

function componentsOf(result, mayBeEmpty) {
  const { user, password, ...found } = isObject(result) ? fieldsOf(result) : {};
  if (!("userinfo" in found) && (user !== undefined || password !== undefined)) {
    found.userinfo = password ? `${user ?? ""}:${password}` : user || null;
  }
  if (!Object.keys(found).length && !(mayBeEmpty && isObject(result))) {
    throw new WrongType(`the result, of type ${typeof result}, has no URL component`);
  }
  if ("protocol" in result && !("hostname" in result) && "host" in found) {
    // Beside `protocol`, a `host` holds the port too.
    const [, host, port] = /^(\[.*\]|[^:]*):(\d*)$/.exec(found.host) ?? [, found.host, null];
    Object.assign(found, { host, port: found.port ?? port });
  }
  if (found.host) found.host = bracketed(found.host);
  if (!isCanonical(result) && found.port === "") found.port = null;
  const params = result.searchParams ?? result.params;
  if (isObject(params) && Symbol.iterator in params) {
    found.params = Array.from(params, ([key, one]) => [`${key}`, one == null ? null : `${one}`]);
  }
  if (Array.isArray(result.refused)) {
    found.refused = COMPONENTS.filter((name) => result.refused.includes(name));
  }
  return found;
}

function kindOfText(text, url) {
  const isProse = /\w\W* \w/.test(text) || !/[:/.]/.test(text);
  const isMessage = isProse && /[a-z]/i.test(text) && !url.toLowerCase().includes(text.toLowerCase());
  return isMessage ? "message" : text ? "url" : "empty";
}

function kindOfResult(result, url) {
  if (result === undefined || result === null) return result === null ? "null" : "none";
  if (typeof result === "string") return kindOfText(result, url);
  if (!isObject(result)) return result ? "true" : "false";
  if (Array.isArray(result)) return "index" in result ? "true" : "tuple"; // a match has an index
  if (result instanceof Error) return "message";
  return Object.keys(fieldsOf(result)).length ? "components" : "other";
}
