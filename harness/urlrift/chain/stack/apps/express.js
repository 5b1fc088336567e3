// The app of builtin.py, in Express. Views go to the journal, as in observe.py.
const fs = require("fs");
const [library, json] = process.argv.slice(2);
const express = require(library);
const { routes, credentials, fd, journal, user, group } = JSON.parse(json);

const note = (fields) => fs.writeSync(journal, JSON.stringify(fields) + "\n");
note({ version: require(`${library}/package.json`).version });

const app = express();
app.set("env", "test"); // no stack trace in the log for each malformed escape
app.use((request, response, next) => {
  const query = Object.entries(request.query);
  note({
    path: request.path,
    params: query.flatMap(([name, values]) => [values].flat().map((value) => [name, value])),
    single: query.map(([name, value]) => [name, String(value)]),
  });
  next();
});
for (const [path, isExact, isPrivate] of routes) {
  app.all(isExact ? path : [path, `${path.replace(/\/$/, "")}/*rest`], (request, response) => {
    if (isPrivate && !credentials.some((name) => request.get(name))) {
      return response.status(401).end("sign in\n");
    }
    note({ handler: path });
    response.end(`${isPrivate ? "private" : "guarded"} ${path}\n`);
  });
}
app.all("/{*rest}", (request, response) =>
  response.end(`public ${request.path} ${request.url.split("?").slice(1).join("?")}\n`),
);

// Only now, since Node and Express may lie in root's home.
if (user !== undefined) {
  process.setgroups([]);
  process.setgid(group);
  process.setuid(user);
}
const server = app.listen({ fd }, (error) => {
  if (error) throw error;
});
server.keepAliveTimeout = 0;
