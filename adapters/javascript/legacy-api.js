// The API of Node's url.parse, for the module `legacy` and its `decodeQuery`.

// Pair by pair, because the object that it returns forgets their order.
const pairs = (query) => query.split("&").flatMap((one) => Object.entries(decodeQuery(one)));

// url.format writes whatever record it is given, so its caller must give valid text.
const SYNTAX = {
  scheme: /^[a-z][a-z0-9+.-]*$/i,
  // `auth` is one decoded value, in which a colon or an escape could not be told from the plain text.
  user: /^[^:%]*$/,
  password: /^[^%]*$/,
  host: /^([\p{L}\d_.-]+|\[[0-9a-f:.]+\])$/iu,
  port: /^\d{1,5}$/,
  path: /^[^\s\p{Cc}]*$/u,
  fragment: /^(?!#)[^%\s\p{Cc}\p{Cs}]*$/u,
};

function fields(url, component, value) {
  if (component === "query") return { search: null, query: { k: value } };
  if (component === "fragment") return { hash: value };
  if (component === "segment" || !url.slashes || !url.hostname) return null;
  if (component === "scheme") return { protocol: value };
  if (component === "path") return { pathname: value };
  // `host` would override the two that it is made of.
  if (component === "host") return { host: null, hostname: value.replace(/^\[(.*)\]$/, "$1") };
  if (component === "port") return { host: null, port: value };
  if (url.auth?.split(":").length > 2) return null; // decoded, so either colon may be the delimiter
  const [user, ...password] = (url.auth ?? "").split(":");
  return { auth: (component === "user" ? [value, ...password] : [user, value]).join(":") };
}

const adapter = {
  traits: [],
  // The URIError is documented, for userinfo that does not decode.
  refuses: (error) => error instanceof URIError || /^ERR_INVALID_(URL|ARG_VALUE)$/.test(error.code),
  parse(input) {
    const url = legacy.parse(input);
    return {
      scheme: lessColon(url.protocol),
      userinfo: url.auth, // decoded: there is no raw accessor
      host: bracketed(url.hostname),
      port: url.port,
      path: url.pathname,
      query: url.query,
      fragment: after("#", url.hash),
      params: decodeQuery && (url.query ? pairs(url.query) : []),
      href: url.href,
    };
  },
  join: (base, input) => legacy.resolve(base, input),
  build(input, component, value) {
    if (SYNTAX[component]?.test(value) === false) return null;
    const url = legacy.parse(input);
    const changed = fields(url, component, value);
    const { protocol, port } = url; // getters in fast-url-parser, which a spread would lose
    return changed && { href: legacy.format({ ...url, protocol, port, ...changed }) };
  },
};
