// The npm package url, which bundlers put in the place of Node's url.parse.
const legacy = require("url/"); // without the slash, Node gives its own
const decodeQuery = null; // it decodes to nested objects, which are no pairs
