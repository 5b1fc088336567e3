"""The apps behind the proxies: how each is started, and what runs inside its process."""
