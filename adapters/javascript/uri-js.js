// uri-js, and fast-uri, which has the same API.
const URI = require("@PACKAGE@");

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
  join: (base, input) => adapter.parse(URI.resolve(base, input)),
};
