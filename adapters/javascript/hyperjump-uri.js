// @hyperjump/uri, with which its JSON Schema validator resolves references. It writes only those.
let uri;

const adapter = {
  ready: import("@hyperjump/uri").then((module) => (uri = module)),
  traits: [],
  refuses: (error) => error.name === "Error" && /^(Invalid|Unsupported IP)/.test(error.message),
  parse(input) {
    const { scheme, userinfo, host, port, path, query, fragment } = uri.parseIriReference(input);
    return { scheme, userinfo, host, port, path, query, fragment };
  },
  // The base must be an absolute IRI, which has no fragment.
  join: (base, input) => (base.includes("#") ? null : uri.resolveIri(input, base)),
};
