// The standard's setters take URL text. That is the plain value, unless it holds one of these.
const NOT_PLAIN = {
  user: /[%\p{Cs}]/u,
  password: /[%\p{Cs}]/u,
  query: /\p{Cs}/u,
  fragment: /^#|[%\t\n\r\p{Cs}]/u,
};
const ATTRIBUTES = {
  scheme: "protocol",
  user: "username",
  host: "hostname",
  path: "pathname",
  query: "search",
  fragment: "hash",
};

// Sets a component of an object of the standard's URL class.
function setWhatwg(url, component, value) {
  if (component === "segment" || NOT_PLAIN[component]?.test(value)) return null;
  url[ATTRIBUTES[component] ?? component] = component === "query" ? "" : value;
  if (component === "query") url.searchParams.set("k", value);
  return fromWhatwg(url);
}
