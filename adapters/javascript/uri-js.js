// uri-js, and fast-uri, which has the same API.
const URI = require("@PACKAGE@");

// `serialize` takes URL text. That is the plain value, unless it holds one of these.
const NOT_PLAIN = {
  user: /[%:\p{Cs}]/u,
  password: /[%\p{Cs}]/u,
  query: /[%&+\p{Cs}]/u,
  fragment: /[%\p{Cs}]/u,
};

function build(input, component, value) {
  if (component === "segment" || NOT_PLAIN[component]?.test(value)) return null;
  const parts = URI.parse(input);
  if (parts.error) throw new Refusal(parts.error);
  const [user, ...password] = (parts.userinfo ?? "").split(":");
  const schemes = [parts.scheme, component === "scheme" ? value : ""];
  // The handlers of these schemes write fields of their own in place of the components.
  if (schemes.some((scheme) => /^(wss?|mailto|urn(:.*)?)$/i.test(scheme))) return null;
  if (component === "user") parts.userinfo = [value, ...password].join(":");
  else if (component === "password") parts.userinfo = `${user}:${value}`;
  else if (component === "host") parts.host = value.replace(/^\[(.*:.*)\]$/, "$1");
  else parts[component] = component === "query" ? `k=${value}` : value;
  const href = URI.serialize(parts);
  if (parts.error) throw new Refusal(parts.error);
  return { href };
}

const adapter = {
  traits: [],
  // fast-uri's resolve has no `error` field to set, so it throws. uri-js's one Error is an assertion.
  refuses: (error) =>
    "@PACKAGE@" === "fast-uri" && (error.name === "Error" || /is malformed/.test(error.message)),
  parse(input) {
    const parts = URI.parse(input);
    if (parts.error) throw new Refusal(parts.error);
    let { path, query } = parts;
    // Scheme handlers move the path and query: ws into one field, mailto and urn into several.
    if (parts.resourceName) [, path, query] = /^([^?]*)(?:\?(.*))?$/s.exec(parts.resourceName);
    if (path === undefined) return null;
    return {
      scheme: parts.scheme,
      userinfo: parts.userinfo,
      host: bracketed(parts.host),
      port: parts.port === undefined ? null : String(parts.port),
      path,
      query,
      fragment: parts.fragment,
      href: URI.serialize({ ...parts }), // a copy, as it alters its argument
    };
  },
  join: (base, input) => URI.resolve(base, input),
  build,
};
