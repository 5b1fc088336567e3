// A record checks and escapes nothing, so its caller must. These have no escapes.
const SYNTAX = {
  scheme: /^[a-z][a-z0-9+.-]*$/i,
  host: /^([\p{L}\d_.-]+|\[[0-9a-f.]*:[0-9a-f:.]+\])$/iu,
  port: /^\d{1,5}$/,
  path: /^(\/|$)/,
};

// A plain value as the text of its component, or null if it has none.
function asUrlText(component, value) {
  if (/\p{Cs}/u.test(value) || SYNTAX[component]?.test(value) === false) return null;
  if (component === "path") return value.split("/").map(encodeURIComponent).join("/");
  return component in SYNTAX ? value : encodeURIComponent(value);
}

// The userinfo with its user or its password replaced.
function withCredential(userinfo, component, text) {
  const [user, ...password] = (userinfo ?? "").split(":");
  return (component === "user" ? [text, ...password] : [user, text]).join(":");
}
