// fast-url-parser, a replacement for Node's url.parse.
const legacy = require("fast-url-parser");
const decodeQuery = legacy.queryString.parse;
