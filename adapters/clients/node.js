// Node's http.get and https.get. They leave redirects to their caller.
const agents = { http: hookedAgent("http"), https: hookedAgent("https") };

function get(url) {
  const scheme = new URL(url).protocol === "https:" ? "https" : "http";
  return new Promise((done, fail) => {
    const request = require(scheme).get(url, { agent: agents[scheme] });
    request.on("error", fail).on("response", (response) => done(response.destroy()));
  });
}

const adapter = clientAdapter(get, { follows: false });
