// vscode-uri, the URI class of language servers. It decodes, and gives the authority in one piece.
const { URI } = require("vscode-uri");

const components = (uri) => ({
  scheme: uri.scheme,
  path: uri.path,
  query: uri.query || null,
  fragment: uri.fragment || null,
  href: uri.toString(),
});

const adapter = {
  traits: ["empty-is-absent", "no-userinfo", "no-host", "no-port"],
  refuses: (error) => error.message.startsWith("[UriError]"),
  parse: (input) => components(URI.parse(input)),
  build(input, component, value) {
    // Its query is one decoded string, in which a pair cannot be escaped.
    if (!["scheme", "path", "fragment"].includes(component) || /\p{Cs}/u.test(value)) return null;
    // What it holds is decoded, so only what it writes is URL text.
    return { href: URI.parse(input).with({ [component]: value }).toString() };
  },
};
