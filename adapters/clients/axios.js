// axios in Node, which follows redirects with follow-redirects.
const axios = require("@PACKAGE@").create({
  httpAgent: hookedAgent("http"),
  httpsAgent: hookedAgent("https"),
  proxy: false,
});

const adapter = clientAdapter((url) => axios.get(url), { follows: true });
