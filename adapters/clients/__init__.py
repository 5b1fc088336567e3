"""Real HTTP clients, each with a hook where it would dial. docs/clients.md gives the contract."""
