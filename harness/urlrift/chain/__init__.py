"""Real proxies and apps on loopback, and how each hop reads a request target."""
